//! One frame's drawing.

use std::fmt::Display;

use crate::{
    Align, Colour, Font, Image, Item, Key, Point, Rect, Shape, Sound, Text, Transform,
    mixer::MAX_VOICES,
};

/// One frame's drawing, back to front, in logical pixels from the window's top left corner.
///
/// ```
/// use tickwire_ui::{Colour, Scene, Transform};
///
/// let mut scene = Scene::new((640, 400));
/// scene.rect(scene.bounds(), Colour::hex(0x102030));
/// scene.transformed(Transform::at((320, 200)).rotated(0.5), |scene| {
///     scene.polygon([(20, 0), (-10, 12), (-4, 0), (-10, -12)], Colour::WHITE);
/// });
/// scene.text("ada", (320, 170), 14.0, Colour::WHITE).bold().centred().max_width(120.0);
/// assert_eq!(scene.items().len(), 3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    size: Point,
    items: Vec<Item>,
    /// In pixels.
    reserved: Vec<Rect>,
    sounds: Vec<Sound>,
    music: Option<Sound>,
    keyboard: Vec<(Key, char)>,
    transform: Transform,
    opacity: f32,
}

impl Scene {
    /// An empty scene, which shows as black.
    pub fn new(size: impl Into<Point>) -> Self {
        Self {
            size: size.into(),
            items: Vec::new(),
            reserved: Vec::new(),
            sounds: Vec::new(),
            music: None,
            keyboard: Vec::new(),
            transform: Transform::IDENTITY,
            opacity: 1.0,
        }
    }

    /// The same on a keyboard whose keys type these characters. Other keys are as in the US.
    #[must_use]
    pub fn with_keyboard(self, keyboard: Vec<(Key, char)>) -> Self {
        Self { keyboard, ..self }
    }

    /// What is written on `key` on the player's keyboard: "Z" for [`Key::W`] in France.
    pub fn key_label(&self, key: Key) -> String {
        match self.keyboard.iter().find(|(own, _)| *own == key && key.varies()) {
            Some(&(_, typed)) if typed.to_uppercase().len() == 1 => typed.to_uppercase().collect(),
            Some((_, typed)) => typed.to_string(),
            None => key.label().to_owned(),
        }
    }

    /// The window's width and height.
    pub fn size(&self) -> Point {
        self.size
    }

    /// The whole window.
    pub fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.size.x, self.size.y)
    }

    /// What has been drawn, back to front.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The sounds that start on this frame.
    pub fn sounds(&self) -> &[Sound] {
        &self.sounds
    }

    /// Starts a sound. Of more than 24 on one frame, the loudest are kept.
    pub fn play(&mut self, sound: Sound) {
        if sound.volume > 0.0 {
            let place = self.sounds.partition_point(|other| other.volume >= sound.volume);
            self.sounds.insert(place, sound);
            self.sounds.truncate(MAX_VOICES);
        }
    }

    /// Loops a [sound file](Sound::load) for as long as each frame asks for it. Then it fades out.
    pub fn play_music(&mut self, music: Sound) {
        self.music = Some(music);
    }

    /// The music that this frame has asked for.
    pub fn music(&self) -> Option<Sound> {
        self.music
    }

    /// Takes back the sounds of this frame so far.
    pub(crate) fn silence(&mut self) {
        self.music = None;
        self.sounds.clear();
    }

    /// Fills a rectangle.
    pub fn rect(&mut self, rect: Rect, colour: Colour) {
        self.rounded_rect(rect, 0.0, colour);
    }

    /// Fills a rectangle with round corners.
    pub fn rounded_rect(&mut self, rect: Rect, radius: f32, colour: Colour) {
        self.push(Shape::Fill { rect, radius: fit_radius(rect, radius) }, colour);
    }

    /// Draws a band of `width` just inside the edge of a rectangle with round corners.
    pub fn outline(&mut self, rect: Rect, radius: f32, width: f32, colour: Colour) {
        self.push(Shape::Outline { rect, radius: fit_radius(rect, radius), width }, colour);
    }

    /// Fills a rectangle with a blend from one colour at its top to another at its bottom.
    pub fn gradient(&mut self, rect: Rect, top: Colour, bottom: Colour) {
        self.push(Shape::Gradient { rect, bottom: bottom.faded(self.opacity) }, top);
    }

    /// Fills a circle.
    pub fn circle(&mut self, centre: impl Into<Point>, radius: f32, colour: Colour) {
        self.rounded_rect(Rect::around(centre, [2.0 * radius; 2]), radius, colour);
    }

    /// Draws a line of `width` along a circle.
    pub fn ring(&mut self, centre: impl Into<Point>, radius: f32, width: f32, colour: Colour) {
        let outer = radius + width / 2.0;
        self.outline(Rect::around(centre, [2.0 * outer; 2]), outer, width, colour);
    }

    /// Draws a soft light that has `colour` at its centre and fades to nothing at `radius`.
    pub fn glow(&mut self, centre: impl Into<Point>, radius: f32, colour: Colour) {
        self.push(Shape::Glow { centre: centre.into(), radius }, colour);
    }

    /// Fills a polygon. It may be concave, but its edges should not cross.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item: Into<Point>>, colour: Colour) {
        self.push(Shape::Polygon(corners.into_iter().map(Into::into).collect()), colour);
    }

    /// Draws a line through `points`, with round ends and joins. One point makes a dot.
    ///
    /// A translucent line may be denser where it lies over itself.
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item: Into<Point>>,
        width: f32,
        colour: Colour,
    ) {
        let points = points.into_iter().map(Into::into).collect();
        self.push(Shape::Line { points, width }, colour);
    }

    /// Fills an upright square around each of `centres`, on whole pixels and at least one pixel wide.
    /// It is much quicker than as many rectangles, which suits crowds and particles.
    pub fn dots(
        &mut self,
        centres: impl IntoIterator<Item: Into<Point>>,
        side: f32,
        colour: Colour,
    ) {
        let centres = centres.into_iter().map(Into::into).collect();
        self.push(Shape::Dots { centres, side }, colour);
    }

    /// Stretches a picture over `rect`. Its colours are multiplied by `tint`, so white leaves them.
    pub fn image(&mut self, image: Image, rect: Rect, tint: Colour) {
        self.push(Shape::Image { image, rect }, tint);
    }

    /// Writes one line of text, in any script, whose left end is at `at.x` and whose middle is
    /// at `at.y`. The usual font is the host's, so use [`Text::max_width`] where space is short.
    pub fn text(
        &mut self,
        content: impl Display,
        at: impl Into<Point>,
        size: f32,
        colour: Colour,
    ) -> &mut Text {
        let (content, at) = (content.to_string(), at.into());
        let font = Font::default();
        let text =
            Text { content, at, size, bold: false, font, align: Align::Left, max_width: None };
        self.push(Shape::Text(text), colour);
        match self.items.last_mut() {
            Some(Item { shape: Shape::Text(text), .. }) => text,
            _ => unreachable!("the text was pushed last"),
        }
    }

    /// Runs `draw` in the space that `transform` places, such as a camera's world or a ship's hull.
    pub fn transformed(&mut self, transform: Transform, draw: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform = outer.nest(transform);
        draw(self);
        self.transform = outer;
    }

    /// Runs `draw` with the alpha of each of its colours multiplied by `opacity`, from 0 to 1.
    pub fn faded(&mut self, opacity: f32, draw: impl FnOnce(&mut Self)) {
        let outer = self.opacity;
        self.opacity = outer * opacity.clamp(0.0, 1.0);
        draw(self);
        self.opacity = outer;
    }

    /// Keeps lines of chat off `rect`, as [`theme::panel`](crate::theme::panel) does for its own.
    pub fn reserve(&mut self, rect: Rect) {
        let to_px = self.transform;
        self.reserved.push(Rect::around(to_px.apply(rect.centre()), rect.size() * to_px.scale()));
    }

    /// What has been reserved, in the units of the present transform.
    pub(crate) fn reserved(&self) -> impl Iterator<Item = Rect> {
        let to_px = self.transform;
        self.reserved
            .iter()
            .map(move |it| Rect::around(to_px.undo(it.centre()), it.size() / to_px.scale()))
    }

    fn push(&mut self, shape: Shape, colour: Colour) {
        let colour = colour.faded(self.opacity);
        self.items.push(Item { shape, colour, transform: self.transform });
    }
}

fn fit_radius(rect: Rect, radius: f32) -> f32 {
    radius.min(rect.width.min(rect.height) / 2.0).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_nest_and_end() {
        let mut scene = Scene::new((100, 100));
        scene.transformed(Transform::at((10, 0)).scaled(2.0), |scene| {
            scene.transformed(Transform::at((0, 5)), |scene| {
                scene.faded(0.5, |scene| scene.circle((0, 0), 1.0, Colour::WHITE));
            });
        });
        scene.circle((0, 0), 1.0, Colour::WHITE);
        let [inner, after] = scene.items() else { panic!("two items were drawn") };
        assert_eq!((inner.transform.apply((1, 0)), inner.colour.a), (Point::new(12.0, 10.0), 128));
        assert_eq!((after.transform, after.colour.a), (Transform::IDENTITY, 255));
    }
}
