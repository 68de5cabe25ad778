use serde::{Deserialize, Serialize};
use tickwire_sim::Plain;
use tickwire_sim::geometry::{Angle, Bounds, Circle, Fixed, Vec2};

use crate::support::pairs;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Shot(Circle, Angle),
    Area(Bounds),
}

#[test]
fn every_format_gives_back_the_same_bits_even_in_an_untagged_enum() {
    for (a, b) in pairs().take(10_000) {
        let shot = (Circle::new(Vec2::new(a, b), b), Angle::from_turns(a));
        let value = (shot, Untagged::Shot(shot.0, shot.1), Untagged::Area(shot.0.bounds()));
        assert_eq!(value, Plain::encode(&value).unwrap().decode().unwrap());
        assert_eq!(
            value,
            rmp_serde::from_slice(&rmp_serde::to_vec_named(&value).unwrap()).unwrap()
        );
        assert_eq!(value, serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap());
        assert_eq!(shot, postcard::from_bytes(&postcard::to_allocvec(&shot).unwrap()).unwrap());
    }
}

#[test]
fn the_forms_are_pinned() {
    let value = (Vec2::new(Fixed::ratio(-3, 2), Fixed::EPSILON), Angle::QUARTER);
    assert_eq!(serde_json::to_string(&value).unwrap(), r#"[["-1.5","0.0000000002"],1073741824]"#);
    assert_eq!(
        Plain::encode(&value).unwrap().as_bytes(),
        b"\x92\x92\xd3\xff\xff\xff\xfe\x80\0\0\0\x01\xce\x40\0\0\0"
    );
}

#[test]
fn what_is_no_number_is_refused_with_the_cause() {
    let refusal = |text| serde_json::from_str::<Fixed>(text).unwrap_err().to_string();
    assert!(refusal("1.5").contains("a decimal in quotes"));
    assert!(refusal("9223372036854775808").contains("signed integer"));
    for text in [r#""2147483648""#, r#""1e99999999999999999999""#, r#""fast""#, r#""""#] {
        assert!(refusal(text).contains("between -2^31 and 2^31"), "{text}");
    }
}

#[test]
fn a_forged_box_is_not_inside_out() {
    let forged: Bounds = serde_json::from_str(r#"[["5","1"],["2","3"]]"#).unwrap();
    assert_eq!((forged.min(), forged.max()), (Vec2::int(2, 1), Vec2::int(5, 3)));
}
