//! Typed and pasted text.

use sdl2::{
    VideoSubsystem,
    event::Event,
    keyboard::{Keycode, Mod, Scancode},
};
use tickwire_ui::Input;

/// Bounds a paste, since the clipboard can be huge. No field holds this much.
const MAX_PASTED_CHARS: usize = 1024;

/// Turns text on only while it is wanted, since an input method would swallow the letters that steer.
pub fn allow(video: &VideoSubsystem, wanted: bool) {
    let text_input = video.text_input();
    match (text_input.is_active(), wanted) {
        (false, true) => text_input.start(),
        (true, false) => text_input.stop(),
        _ => {}
    }
}

pub fn inputs(video: &VideoSubsystem, event: &Event) -> Vec<Input> {
    let text = match event {
        Event::TextInput { text, .. } => text.clone(),
        _ if is_paste(event) => video.clipboard().clipboard_text().unwrap_or_default(),
        _ => String::new(),
    };
    text.chars().take(MAX_PASTED_CHARS).map(|character| Input::Text { character }).collect()
}

/// What a key would type, while text is off. A quick typist's first letters come in the same frame
/// as the key that opens a field, before text can be turned on.
pub fn early_input(event: &Event) -> Option<Input> {
    let Event::KeyDown { keycode, keymod, .. } = *event else { return None };
    let shift = Mod::LSHIFTMOD | Mod::RSHIFTMOD;
    let is_plain = (keymod - shift - Mod::NUMMOD - Mod::CAPSMOD).is_empty();
    let character = char::from_u32(keycode?.into_i32().try_into().ok()?);
    let character = character.filter(|character| is_plain && !character.is_control())?;
    // Only the system knows what Shift makes of a key that is no letter.
    let character = match (character.is_alphabetic(), keymod.intersects(shift)) {
        (false, true) => return None,
        (true, is_shifted) if is_shifted != keymod.contains(Mod::CAPSMOD) => {
            character.to_uppercase().next()?
        }
        _ => character,
    };
    Some(Input::Text { character })
}

fn is_paste(event: &Event) -> bool {
    let Event::KeyDown { keycode, scancode, keymod, .. } = *event else { return false };
    // A layout with no Latin letters pastes with the key in V's place.
    let is_latin = keycode.is_some_and(|key| (0..128).contains(&key.into_i32()));
    let is_v = if is_latin { keycode == Some(Keycode::V) } else { scancode == Some(Scancode::V) };
    let command = Mod::LCTRLMOD | Mod::RCTRLMOD | Mod::LGUIMOD | Mod::RGUIMOD;
    // Windows reports AltGr as Control and the right Alt.
    (is_v && keymod.intersects(command) && !keymod.contains(Mod::RALTMOD))
        || (scancode == Some(Scancode::Insert)
            && keymod.intersects(Mod::LSHIFTMOD | Mod::RSHIFTMOD))
}
