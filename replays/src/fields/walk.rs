//! Walking two trees side by side.

use std::{collections::BTreeMap, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Field, Node, clip};
use crate::limits::{MAX_ALIGNED_ITEMS, MAX_FIELDS, MAX_FIELDS_PER_LIST, MAX_QUOTED_CHARS};

/// The first few differences, and whether there are more.
pub fn differences(root: &str, left: &Node, right: &Node) -> (Vec<Field>, bool) {
    let mut walk = Walk::default();
    walk.compare(root, Some(left), Some(right));
    (walk.listed, walk.more)
}

/// A path as it is printed.
pub fn tidy(path: &str) -> String {
    match path.strip_prefix('.').unwrap_or(path) {
        "" => "<state>".into(),
        path => clip(path, 3 * MAX_QUOTED_CHARS),
    }
}

#[derive(Default)]
struct Walk {
    listed: Vec<Field>,
    more: bool,
}

impl Walk {
    fn compare(&mut self, path: &str, left: Option<&Node>, right: Option<&Node>) {
        match (left, right) {
            _ if left == right => {}
            _ if self.listed.len() == MAX_FIELDS => self.more = true,
            (Some(Node::List(left)), Some(Node::List(right))) => self.lists(path, left, right),
            (Some(Node::Map(left)), Some(Node::Map(right))) if !are_variants(left, right) => {
                self.maps(path, left, right);
            }
            (Some(Node::Text(left)), Some(Node::Text(right))) => {
                self.list(path, from_first_difference(left, right));
            }
            _ => self.list(path, [left, right].map(quote)),
        }
    }

    fn list(&mut self, path: &str, values: [String; 2]) {
        if self.listed.len() < MAX_FIELDS {
            self.listed.push(Field { path: tidy(path), values });
        } else {
            self.more = true;
        }
    }

    fn maps(&mut self, path: &str, left: &[(Node, Node)], right: &[(Node, Node)]) {
        let [in_left, in_right] = [left, right]
            .map(|side| BTreeMap::from_iter(side.iter().map(|(key, value)| (key, value))));
        if in_left == in_right {
            let keys = |side: &[(Node, Node)]| {
                let keys = side.iter().take(MAX_QUOTED_CHARS).map(|(key, _)| key.clone());
                format!("keys in the order {}", quote(Some(&Node::List(keys.collect()))))
            };
            return self.list(path, [left, right].map(keys));
        }
        let only_right = right.iter().filter(|(key, _)| !in_left.contains_key(key));
        for (key, _) in left.iter().chain(only_right) {
            let (left, right) = (in_left.get(key).copied(), in_right.get(key).copied());
            if left != right {
                self.compare(&(path.to_owned() + &key.as_step()), left, right);
            }
        }
    }

    fn lists(&mut self, path: &str, left: &[Node], right: &[Node]) {
        if left.len() != right.len() {
            self.list(path, [left, right].map(|side| format!("length {}", side.len())));
        }
        let mut pairs = align(left, right).into_iter().flat_map(|(mut lefts, mut rights)| {
            std::iter::from_fn(move || match (lefts.next(), rights.next()) {
                (None, None) => None,
                (at_left, at_right) => Some((
                    at_left.or(at_right)?,
                    at_left.map(|index| &left[index]),
                    at_right.map(|index| &right[index]),
                )),
            })
        });
        let mut differing = pairs.by_ref().filter(|(_, left, right)| left != right);
        for (index, left, right) in differing.by_ref().take(MAX_FIELDS_PER_LIST) {
            self.compare(&format!("{path}[{index}]"), left, right);
        }
        self.more |= differing.next().is_some();
    }
}

/// The stretches of two lists that stand in each other's place, so that one insertion is one
/// difference and not a shift of all that follows.
fn align(left: &[Node], right: &[Node]) -> Vec<(Range<usize>, Range<usize>)> {
    let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[start..], &right[start..]);
    let from_end = left.iter().rev().zip(right.iter().rev());
    let tail = from_end.take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[..left.len() - tail], &right[..right.len() - tail]);

    let mut stretches = vec![(0..left.len(), 0..right.len())];
    if left.len().max(right.len()) <= MAX_ALIGNED_ITEMS {
        let edits = capture_diff_slices(Algorithm::Myers, left, right);
        let edits = edits.iter().filter(|edit| edit.tag() != DiffTag::Equal);
        let edits = Vec::from_iter(edits.map(|edit| (edit.old_range(), edit.new_range())));
        let when_aligned: usize = edits.iter().map(|(old, new)| old.len().max(new.len())).sum();
        let in_place = left.iter().zip(right).filter(|(left, right)| left != right).count();
        if when_aligned < in_place + left.len().abs_diff(right.len()) {
            stretches = edits;
        }
    }
    let shift = |range: Range<usize>| range.start + start..range.end + start;
    stretches.into_iter().map(|(left, right)| (shift(left), shift(right))).collect()
}

/// Whether two maps look like different variants of an enum.
fn are_variants(left: &[(Node, Node)], right: &[(Node, Node)]) -> bool {
    matches!((left, right), ([(left, _)], [(right, _)]) if left != right)
}

fn quote(value: Option<&Node>) -> String {
    value.map_or("nothing".into(), |value| clip(value, MAX_QUOTED_CHARS))
}

/// Quotes two texts, leaving out a common start that would hide the difference.
fn from_first_difference(left: &str, right: &str) -> [String; 2] {
    const CONTEXT_BYTES: usize = MAX_QUOTED_CHARS / 3;
    let common = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    let start = left.floor_char_boundary(common.saturating_sub(CONTEXT_BYTES));
    let dots = if start == 0 { "" } else { "..." };
    [left, right].map(|text| clip(format_args!("{dots}{:?}", &text[start..]), MAX_QUOTED_CHARS))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn lines(left: Value, right: Value) -> (Vec<String>, bool) {
        let [left, right] = [left, right].map(|side| Node::readable(&side).unwrap());
        let (listed, more) = differences("", &left, &right);
        let line = |Field { path, values: [left, right] }| format!("{path}: {left} | {right}");
        (listed.into_iter().map(line).collect(), more)
    }

    #[test]
    fn an_insertion_is_one_difference_however_long_the_list() {
        for length in [5, 50_000] {
            let mut longer = Vec::from_iter(0..length);
            longer.insert(2, -1);
            let found = lines(json!({"a": Vec::from_iter(0..length)}), json!({"a": longer}));
            let lengths = format!("a: length {length} | length {}", length + 1);
            assert_eq!(found, (vec![lengths, "a[2]: nothing | -1".into()], false));
        }
    }

    #[test]
    fn a_shifted_list_differs_at_its_ends_and_a_changed_one_in_place() {
        let shifted = lines(json!([1, 2, 3, 4, 5]), json!([2, 3, 4, 5, 6])).0;
        assert_eq!(shifted, ["[0]: 1 | nothing", "[4]: nothing | 6"]);
        assert_eq!(lines(json!([0, 1, 0]), json!([1, 0, 0])).0, ["[0]: 0 | 1", "[1]: 1 | 0"]);
    }

    #[test]
    fn keys_are_matched_by_name_and_variants_are_shown_whole() {
        let left = json!({"a b": 1, "gone": 2, "shape": {"Disc": 1}});
        let right = json!({"a b": 3, "new": true, "shape": {"Box": 1}});
        let expected = [
            r#"["a b"]: 1 | 3"#,
            "gone: 2 | nothing",
            r#"shape: {"Disc":1} | {"Box":1}"#,
            "new: nothing | true",
        ];
        assert_eq!(lines(left, right).0, expected);
    }

    #[test]
    fn a_long_list_leaves_room_for_other_fields_and_the_whole_is_bounded() {
        let state = |n: u32| json!({"a": vec![n; 100], "z": n});
        let (found, more) = lines(state(1), state(2));
        assert_eq!((found.len(), more), (MAX_FIELDS_PER_LIST + 1, true));
        assert_eq!(found.last().unwrap(), "z: 1 | 2");
        let (found, more) = lines(json!(vec![state(1); 100]), json!(vec![state(2); 100]));
        assert_eq!((found.len(), more), (MAX_FIELDS, true));
    }

    #[test]
    fn text_is_quoted_in_ascii_from_where_it_differs() {
        let text = |end: &str| json!("x".repeat(500) + end + &"y".repeat(500));
        let found = lines(text("\x1b[2J"), text("蛇")).0.remove(0);
        assert!(found.contains(r"x\u{1b}[2Jy") && found.contains(r"x\u{86c7}y"), "{found}");
        assert!(found.len() < 3 * MAX_QUOTED_CHARS);
    }
}
