//! Draws a mesh on the processor.
//!
//! SDL's software renderer cuts vertices to whole pixels, which ruins edges that fade over one.

use std::array::from_fn;

use sdl2::render::Vertex;

use crate::{atlas, mesh::Mesh};

/// Red, green, blue and alpha from 0 to 255, then the place in the atlas.
type Shade = [f32; 6];

/// Draws over `pixels`, which are opaque RGBA in rows of `width`.
pub fn draw(mesh: &Mesh, atlas: &[[u8; 4]], pixels: &mut [[u8; 4]], width: usize) {
    for batch in &mesh.batches {
        for corners in &batch.triangles {
            let corners = corners.map(|index| &batch.vertices[index as usize]);
            triangle(corners, batch.textured.then_some(atlas), pixels, width);
        }
    }
}

/// Covers the pixels whose centres are inside. Two triangles never both cover a shared edge.
fn triangle(
    mut corners: [&Vertex; 3],
    atlas: Option<&[[u8; 4]]>,
    pixels: &mut [[u8; 4]],
    width: usize,
) {
    corners.sort_unstable_by(|a, b| a.position.y().total_cmp(&b.position.y()));
    let [a, b, c] = corners.map(|corner| (corner.position.x(), corner.position.y()));
    let rows = first_pixel(a.1)..first_pixel(c.1).min(pixels.len() / width);
    let area = (b.0 - a.0) * (c.1 - a.1) - (c.0 - a.0) * (b.1 - a.1);
    if rows.is_empty() || !area.is_normal() {
        return;
    }
    let [at_a, at_b, at_c] = corners.map(shade);
    let slope = |to_b: f32, to_c: f32| -> Shade {
        from_fn(|i| ((at_b[i] - at_a[i]) * to_b + (at_c[i] - at_a[i]) * to_c) / area)
    };
    let (across, down) = (slope(c.1 - a.1, a.1 - b.1), slope(a.0 - c.0, b.0 - a.0));

    for row in rows {
        let y = row as f32 + 0.5;
        let x_on = |from: (f32, f32), to: (f32, f32)| {
            from.0 + (to.0 - from.0) * ((y - from.1) / (to.1 - from.1))
        };
        let (long, short) = (x_on(a, c), if y < b.1 { x_on(a, b) } else { x_on(b, c) });
        let columns = first_pixel(long.min(short))..first_pixel(long.max(short)).min(width);
        if columns.is_empty() {
            continue;
        }
        let x = columns.start as f32 + 0.5;
        let first = from_fn(|i| at_a[i] + across[i] * (x - a.0) + down[i] * (y - a.1));
        span(&mut pixels[row * width..][columns], first, across, atlas);
    }
}

/// The first pixel whose centre is at or past `edge`, or else pixel 0.
fn first_pixel(edge: f32) -> usize {
    let below = (edge - 0.5) as u32;
    below as usize + usize::from((below as f32) < edge - 0.5)
}

fn shade(vertex: &Vertex) -> Shade {
    let (r, g, b, a) = vertex.color.rgba();
    let [u, v] = [vertex.tex_coord.x(), vertex.tex_coord.y()].map(|at| at * atlas::SIDE as f32);
    [r.into(), g.into(), b.into(), a.into(), u, v]
}

fn span(pixels: &mut [[u8; 4]], first: Shade, across: Shade, atlas: Option<&[[u8; 4]]>) {
    let colour_at = |x: f32| -> [u8; 4] { from_fn(|i| (first[i] + across[i] * x + 0.5) as u8) };
    let (flat, colour) = (across[..4] == [0.0; 4], colour_at(0.0));
    match atlas {
        None if flat && colour[3] == 255 => pixels.fill(colour),
        None if flat => pixels.iter_mut().for_each(|pixel| blend(pixel, colour)),
        None => (0..).zip(pixels).for_each(|(x, pixel)| blend(pixel, colour_at(x as f32))),
        // A sprite has one colour all over.
        Some(atlas) => (0..).zip(pixels).for_each(|(x, pixel)| {
            let [u, v] = [4, 5].map(|i| first[i] + across[i] * x as f32);
            let texel = sample(atlas, u, v);
            blend(pixel, from_fn(|i| mix(0, texel[i], colour[i])));
        }),
    }
}

/// Blends the four texels around a place, as a graphics card does.
fn sample(atlas: &[[u8; 4]], u: f32, v: f32) -> [u8; 4] {
    let [(column, right), (row, down)] = [u, v].map(|at| {
        let in_256ths = ((at - 0.5) * 256.0 + 0.5) as u32;
        ((in_256ths as usize / 256).min(atlas::SIDE - 2), in_256ths as u8)
    });
    let [upper, lower] = [row, row + 1].map(|row| {
        let pair = &atlas[row * atlas::SIDE + column..][..2];
        mix_all(pair[0], pair[1], right)
    });
    mix_all(upper, lower, down)
}

fn blend(pixel: &mut [u8; 4], [r, g, b, alpha]: [u8; 4]) {
    *pixel = mix_all(*pixel, [r, g, b, 255], alpha);
}

fn mix_all(from: [u8; 4], to: [u8; 4], amount: u8) -> [u8; 4] {
    from_fn(|i| mix(from[i], to[i], amount))
}

fn mix(from: u8, to: u8, amount: u8) -> u8 {
    let amount = u16::from(amount);
    ((u16::from(from) * (255 - amount) + u16::from(to) * amount + 127) / 255) as u8
}
