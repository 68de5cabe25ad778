//! Arithmetic on numbers and vectors.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::wide::{narrow, product};
use super::{Fixed, Vec2};

macro_rules! operators {
    ($($trait:ident $method:ident($a:ident: $left:ty, $b:ident: $right:ty) -> $output:ty $body:block)+) => {$(
        impl $trait<$right> for $left {
            type Output = $output;

            #[inline]
            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $body
            }
        }
    )+};
}

// `i32` is the only integer here, so that a literal needs no suffix.
operators! {
    Add add(a: Fixed, b: Fixed) -> Fixed { Fixed(a.0.saturating_add(b.0)) }
    Add add(a: Fixed, b: i32) -> Fixed { a + Fixed::int(b) }
    Add add(a: i32, b: Fixed) -> Fixed { Fixed::int(a) + b }

    Sub sub(a: Fixed, b: Fixed) -> Fixed { Fixed(a.0.saturating_sub(b.0)) }
    Sub sub(a: Fixed, b: i32) -> Fixed { a - Fixed::int(b) }
    Sub sub(a: i32, b: Fixed) -> Fixed { Fixed::int(a) - b }

    Mul mul(a: Fixed, b: Fixed) -> Fixed { narrow(product(a, b)) }
    Mul mul(a: Fixed, b: i32) -> Fixed { Fixed(a.0.saturating_mul_int(b.into())) }
    Mul mul(a: i32, b: Fixed) -> Fixed { b * a }

    Div div(a: Fixed, b: Fixed) -> Fixed {
        if b == Fixed::ZERO { a.over_zero() } else { Fixed(a.0.saturating_div(b.0)) }
    }
    Div div(a: Fixed, b: i32) -> Fixed {
        if b == 0 { a.over_zero() } else { Fixed(a.0.saturating_div_int(b.into())) }
    }
    Div div(a: i32, b: Fixed) -> Fixed { Fixed::int(a) / b }

    Add add(a: Vec2, b: Vec2) -> Vec2 { Vec2::new(a.x + b.x, a.y + b.y) }
    Sub sub(a: Vec2, b: Vec2) -> Vec2 { Vec2::new(a.x - b.x, a.y - b.y) }

    Mul mul(a: Vec2, b: Fixed) -> Vec2 { Vec2::new(a.x * b, a.y * b) }
    Mul mul(a: Vec2, b: i32) -> Vec2 { Vec2::new(a.x * b, a.y * b) }
    Mul mul(a: Fixed, b: Vec2) -> Vec2 { b * a }
    Mul mul(a: i32, b: Vec2) -> Vec2 { b * a }

    Div div(a: Vec2, b: Fixed) -> Vec2 { Vec2::new(a.x / b, a.y / b) }
    Div div(a: Vec2, b: i32) -> Vec2 { Vec2::new(a.x / b, a.y / b) }
}

assign!(Fixed: AddAssign add_assign + Fixed, AddAssign add_assign + i32);
assign!(Fixed: SubAssign sub_assign - Fixed, SubAssign sub_assign - i32);
assign!(Fixed: MulAssign mul_assign * Fixed, MulAssign mul_assign * i32);
assign!(Fixed: DivAssign div_assign / Fixed, DivAssign div_assign / i32);
assign!(Vec2: AddAssign add_assign + Vec2, SubAssign sub_assign - Vec2);
assign!(Vec2: MulAssign mul_assign * Fixed, MulAssign mul_assign * i32);
assign!(Vec2: DivAssign div_assign / Fixed, DivAssign div_assign / i32);

impl Neg for Fixed {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
