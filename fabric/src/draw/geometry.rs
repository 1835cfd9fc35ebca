//! Points and curves, in pixels, with y downwards.

use std::fmt;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point(pub f64, pub f64);

impl Point {
    /// The unit vector at `angle` radians clockwise from the right.
    pub fn towards(angle: f64) -> Self {
        Self(angle.cos(), angle.sin())
    }

    pub fn length(self) -> f64 {
        self.0.hypot(self.1)
    }

    /// The point that lies `share` of the way to `other`.
    pub fn mix(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// The unit vector at right angles.
    pub fn normal(self) -> Self {
        Self(-self.1, self.0) * self.length().recip()
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} {:.1}", self.0, self.1)
    }
}

/// A quadratic Bézier curve: its start, its control point and its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Curve(pub Point, pub Point, pub Point);

impl Curve {
    pub fn straight(start: Point, end: Point) -> Self {
        Self(start, start.mix(end, 0.5), end)
    }

    pub fn at(self, share: f64) -> Point {
        (self.0.mix(self.1, share)).mix(self.1.mix(self.2, share), share)
    }

    pub fn first_half(self) -> Self {
        Self(self.0, self.0.mix(self.1, 0.5), self.at(0.5))
    }

    pub fn moved(self, by: Point) -> Self {
        Self(self.0 + by, self.1 + by, self.2 + by)
    }
}

/// An upright rectangle: its centre, and half of its width and height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area(pub Point, pub Point);

impl Area {
    pub fn overlaps(self, other: Self) -> bool {
        let (apart, reach) = (self.0 - other.0, self.1 + other.1);
        apart.0.abs() < reach.0 && apart.1.abs() < reach.1
    }

    /// The smallest that holds all of `areas`.
    pub fn around(areas: impl Iterator<Item = Self>) -> Self {
        let (mut low, mut high) = (Point(f64::MAX, f64::MAX), Point(f64::MIN, f64::MIN));
        for Self(centre, half) in areas {
            let (first, last) = (centre - half, centre + half);
            low = Point(low.0.min(first.0), low.1.min(first.1));
            high = Point(high.0.max(last.0), high.1.max(last.1));
        }
        Self(low.mix(high, 0.5), (high - low) * 0.5)
    }
}
