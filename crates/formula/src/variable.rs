//! What a formula may depend on, and the names that it has for them.

use std::borrow::Cow;

/// The most coordinates of a point.
pub const MAX_DIM: usize = 20;

/// Something for each of [`Variable::ALL`], in their order.
pub type Variables<T> = [T; 7];

/// What a formula may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each has its name in formulas")]
pub enum Variable {
    X,
    Y,
    Z,
    Nx,
    Ny,
    Nz,
    T,
    U,
    Ux,
    Uy,
    Uz,
    Flux,
    Ut,
    Uxx,
    Uxy,
    Uyy,
    Uxz,
    Uyz,
    Uzz,
    /// Kirchhoff's potential of u.
    W,
    /// The coordinate along an axis after the third, as [`Self::coordinate`] gives it.
    Further(u8),
    /// Likewise a component of the normal.
    FurtherNormal(u8),
}

/// The variables that have a name of letters alone, in the order of their places.
pub(crate) const LETTERED: [&str; 20] = [
    "x", "y", "z", "nx", "ny", "nz", "t", "u", "ux", "uy", "uz", "flux", "ut", "uxx", "uxy", "uyy", "uxz",
    "uyz", "uzz", "w",
];

impl Variable {
    /// The place, the normal and the time, in up to three dimensions.
    pub const ALL: Variables<Self> = [Self::X, Self::Y, Self::Z, Self::Nx, Self::Ny, Self::Nz, Self::T];
    /// `x`, `y` and `z`.
    pub const COORDINATES: [Self; 3] = [Self::X, Self::Y, Self::Z];
    /// `nx`, `ny` and `nz`.
    pub const NORMAL: [Self; 3] = [Self::Nx, Self::Ny, Self::Nz];
    /// `u`, `ux`, `uy`, `uz` and `flux`.
    pub const SOLUTION: [Self; 5] = [Self::U, Self::Ux, Self::Uy, Self::Uz, Self::Flux];
    /// `ux`, `uy` and `uz`.
    pub const GRADIENT: [Self; 3] = [Self::Ux, Self::Uy, Self::Uz];
    /// The second derivatives of u, by their two axes.
    pub const HESSIAN: [[Self; 3]; 3] = [
        [Self::Uxx, Self::Uxy, Self::Uxz],
        [Self::Uxy, Self::Uyy, Self::Uyz],
        [Self::Uxz, Self::Uyz, Self::Uzz],
    ];

    /// The coordinate along an axis, from 0 and under [`MAX_DIM`].
    pub fn coordinate(axis: usize) -> Self {
        Self::COORDINATES.get(axis).copied().unwrap_or(Self::Further(axis as u8))
    }

    /// The component of the normal along an axis.
    pub fn normal(axis: usize) -> Self {
        Self::NORMAL.get(axis).copied().unwrap_or(Self::FurtherNormal(axis as u8))
    }

    /// The axis, if it is a coordinate.
    pub fn axis(self) -> Option<usize> {
        match self {
            Self::X | Self::Y | Self::Z => Some(self.place()),
            Self::Further(axis) => Some(axis.into()),
            _ => None,
        }
    }

    /// The axis, if it is a component of the normal.
    pub fn normal_axis(self) -> Option<usize> {
        match self {
            Self::Nx | Self::Ny | Self::Nz => Some(self.place() - Self::Nx.place()),
            Self::FurtherNormal(axis) => Some(axis.into()),
            _ => None,
        }
    }

    /// What formulas call it.
    pub fn name(self) -> Cow<'static, str> {
        LETTERED
            .get(self.place())
            .map_or_else(|| self.numbered().unwrap_or_default().into(), |&own| own.into())
    }

    /// `x1`, `x2` and so on for the coordinates, and `n1`, `n2` and so on for the normal.
    pub(crate) fn numbered(self) -> Option<String> {
        let numbered = |letter: char, axis: Option<usize>| Some(format!("{letter}{}", axis? + 1));
        numbered('x', self.axis()).or_else(|| numbered('n', self.normal_axis()))
    }

    /// Its place in a list of values, which begins with those of [`Self::ALL`] and [`Self::SOLUTION`].
    #[inline]
    pub(crate) fn place(self) -> usize {
        match self {
            Self::X => 0,
            Self::Y => 1,
            Self::Z => 2,
            Self::Nx => 3,
            Self::Ny => 4,
            Self::Nz => 5,
            Self::T => 6,
            Self::U => 7,
            Self::Ux => 8,
            Self::Uy => 9,
            Self::Uz => 10,
            Self::Flux => 11,
            Self::Ut => 12,
            Self::Uxx => 13,
            Self::Uxy => 14,
            Self::Uyy => 15,
            Self::Uxz => 16,
            Self::Uyz => 17,
            Self::Uzz => 18,
            Self::W => 19,
            Self::Further(axis) => LETTERED.len() + usize::from(axis),
            Self::FurtherNormal(axis) => LETTERED.len() + MAX_DIM + usize::from(axis),
        }
    }
}
