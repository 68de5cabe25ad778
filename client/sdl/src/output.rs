//! Puts scenes in a window.

use std::collections::{HashMap, hash_map::Entry};

use sdl2::{
    pixels::PixelFormatEnum,
    rect::Rect,
    render::{BlendMode, ScaleMode, Texture, TextureCreator, WindowCanvas},
    video::WindowContext,
};
use tickwire_ui::{Media, Scene};

use crate::{
    Error, atlas,
    mesh::{Fill, Mesh},
    painter::Painter,
    raster,
};

pub struct Output<'a> {
    textures: &'a TextureCreator<WindowContext>,
    painter: Painter,
    /// The atlas for a graphics card; the whole frame for the software renderer.
    texture: Option<Texture<'a>>,
    /// By their id, and whether they are scaled as pixel art.
    images: HashMap<(usize, bool), Texture<'a>>,
    frame: Vec<[u8; 4]>,
}

impl<'a> Output<'a> {
    pub fn new(textures: &'a TextureCreator<WindowContext>) -> Self {
        Self {
            textures,
            painter: Painter::new(),
            texture: None,
            images: HashMap::new(),
            frame: Vec::new(),
        }
    }

    /// Draws a scene over the whole window, ready to be presented.
    pub fn draw(&mut self, canvas: &mut WindowCanvas, scene: &Scene) -> Result<(), Error> {
        let size = canvas.output_size().map_err(Error::during("measure the window"))?;
        if size.0 == 0 || size.1 == 0 {
            return Ok(());
        }
        let mesh = self.painter.mesh(scene, size.0 as f32 / scene.size().x);
        match canvas.info().name {
            "software" => self.on_processor(canvas, &mesh, size),
            _ => self.on_card(canvas, &mesh),
        }
        .map_err(Error::during("draw a frame"))
    }

    /// Starts afresh after the graphics card has lost its textures.
    pub fn reset(&mut self) {
        self.texture = None;
        self.images.clear();
        self.painter.atlas.clear();
    }

    fn on_card(&mut self, canvas: &mut WindowCanvas, mesh: &Mesh) -> Result<(), String> {
        let side = atlas::SIDE as u32;
        let texture = sized(&mut self.texture, self.textures, (side, side))?;
        texture.set_blend_mode(BlendMode::Blend);
        if let Some(rows) = self.painter.atlas.take_changed_rows() {
            let area = Rect::new(0, rows.start as i32, side, rows.len() as u32);
            let pixels = &self.painter.atlas.pixels()[rows.start * atlas::SIDE..];
            let updated = texture.update(area, pixels.as_flattened(), atlas::SIDE * 4);
            updated.map_err(|error| error.to_string())?;
        }
        canvas.set_draw_color(<(u8, u8, u8)>::from(mesh.background));
        canvas.clear();
        canvas.set_blend_mode(BlendMode::Blend);
        for batch in mesh.batches.iter().filter(|batch| !batch.triangles.is_empty()) {
            let texture = match batch.fill {
                Fill::Plain => None,
                Fill::Atlas => Some(&*texture),
                Fill::Image { media, is_nearest } => {
                    Some(match self.images.entry((media.id, is_nearest)) {
                        Entry::Occupied(known) => &*known.into_mut(),
                        Entry::Vacant(new) => new.insert(upload(self.textures, media, is_nearest)?),
                    })
                }
            };
            canvas.render_geometry(&batch.vertices, texture, batch.triangles.as_slice())?;
        }
        Ok(())
    }

    fn on_processor(
        &mut self,
        canvas: &mut WindowCanvas,
        mesh: &Mesh,
        size: (u32, u32),
    ) -> Result<(), String> {
        let width = size.0 as usize;
        raster::draw(mesh, self.painter.atlas.pixels(), &mut self.frame, size);

        let texture = sized(&mut self.texture, self.textures, size)?;
        let updated = texture.update(None, self.frame.as_flattened(), width * 4);
        updated.map_err(|error| error.to_string())?;
        canvas.copy(texture, None, None)
    }
}

fn upload<'a>(
    textures: &'a TextureCreator<WindowContext>,
    image: &Media,
    is_nearest: bool,
) -> Result<Texture<'a>, String> {
    let (width, height) = image.size;
    let made = textures.create_texture_static(PixelFormatEnum::RGBA32, width, height);
    let mut texture = made.map_err(|why| format!("{}: {why}", image.name()))?;
    let updated = texture.update(None, image.pixels.as_flattened(), width as usize * 4);
    updated.map_err(|why| format!("{}: {why}", image.name()))?;
    texture.set_blend_mode(BlendMode::Blend);
    texture.set_scale_mode(if is_nearest { ScaleMode::Nearest } else { ScaleMode::Linear });
    Ok(texture)
}

/// The texture in `slot`, made anew unless it has this size.
fn sized<'slot, 'a>(
    slot: &'slot mut Option<Texture<'a>>,
    textures: &'a TextureCreator<WindowContext>,
    (width, height): (u32, u32),
) -> Result<&'slot mut Texture<'a>, String> {
    let fits =
        |texture: &Texture| (texture.query().width, texture.query().height) == (width, height);
    let texture = match slot.take().filter(fits) {
        Some(texture) => texture,
        None => textures
            .create_texture_static(PixelFormatEnum::RGBA32, width, height)
            .map_err(|error| error.to_string())?,
    };
    Ok(slot.insert(texture))
}
