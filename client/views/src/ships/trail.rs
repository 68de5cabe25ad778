//! Where a ship has lately been, for its wake or its exhaust.

use std::collections::VecDeque;

use tickwire_ui::Point;

use super::figure::Figure;

const LIFE_S: f32 = 1.8;
/// Close enough that a turn looks round.
const SPACING_S: f32 = 0.07;

#[derive(Clone, Copy, Debug)]
struct Mark {
    at: Point,
    thrust: f32,
    speed: f32,
    age_s: f32,
}

#[derive(Debug, Default)]
pub struct Trail {
    /// Newest first. The first moves with the ship until it is time for another.
    marks: VecDeque<Mark>,
}

/// A place on a trail.
pub struct Stretch {
    /// From 0 at the ship to 1 at the ribbon's end.
    pub age: f32,
    pub thrust: f32,
    pub speed: f32,
}

impl Trail {
    pub fn follow(&mut self, figure: &Figure, elapsed_s: f32) {
        self.marks.iter_mut().for_each(|mark| mark.age_s += elapsed_s);
        self.marks.retain(|mark| mark.age_s < LIFE_S);
        if figure.is_afloat() {
            if self.marks.get(1).is_some_and(|mark| mark.age_s < SPACING_S + elapsed_s) {
                self.marks.pop_front();
            }
            let (at, speed) = (figure.place().apply((-0.7, 0.0)), figure.velocity.length());
            self.marks.push_front(Mark { at, thrust: figure.thrust, speed, age_s: 0.0 });
        }
    }

    /// The outline of a band along the last `length_s`, which reaches `reach` to either side.
    pub fn ribbon(&self, length_s: f32, reach: impl Fn(Stretch) -> f32) -> Vec<Point> {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (mark, older) in self.marks.iter().zip(self.marks.iter().skip(1)) {
            // The end slides between two marks, so that it does not drop from one to the next.
            if older.age_s >= length_s {
                let share = (length_s - mark.age_s) / (older.age_s - mark.age_s);
                left.push(mark.at.mix(older.at, share.clamp(0.0, 1.0)));
                break;
            }
            let along = mark.at - older.at;
            if along.length() > 0.1 {
                let Mark { thrust, speed, .. } = *mark;
                let reach = reach(Stretch { age: mark.age_s / length_s, thrust, speed });
                let aside = Point::new(-along.y, along.x) / along.length() * reach;
                // On the inside of a tight turn an edge would double back and cross itself.
                for (edge, at) in [(&mut left, mark.at + aside), (&mut right, mark.at - aside)] {
                    let leads =
                        |last: &Point| (last.x - at.x) * along.x + (last.y - at.y) * along.y;
                    edge.extend(edge.last().is_none_or(|last| leads(last) > 0.0).then_some(at));
                }
            }
        }
        left.extend(right.into_iter().rev());
        left
    }
}
