//! Fields at fixed places near the start of a frame.

use super::ByteSwap;
use crate::build::several;
use crate::prelude::*;

/// The first 64 bytes of a frame, the first byte highest.
pub type Image = Bits<512>;

/// Declares a record of fields and the two blocks that convert it from and to an `Image`. Offsets
/// and sizes count in units of `$unit` bits.
macro_rules! layout {
    ($fields:ident, $reader:ident, $writer:ident, $unit:tt;
        $($(#[$doc:meta])* $name:ident: $offset:tt, $size:tt;)+) => {
        /// The fields at the start of a frame.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
        pub struct $fields {
            $($(#[$doc])* pub $name: Bits<{ $unit * $size }>,)+
        }

        /// Names the fields in the first 64 bytes of a frame. Wires only.
        #[derive(Module, Default)]
        pub struct $reader {
            pub image: Signal<In, $crate::stream::Image>,
            pub fields: Signal<Out, $fields>,
        }

        impl Logic for $reader {
            #[hdl_gen]
            fn update(&mut self) {
                $(self.fields.next.$name =
                    self.image.val().get_bits::<{ $unit * $size }>(512 - $unit * ($offset + $size));)+
            }
        }

        /// Lays fields out as the first 64 bytes of a frame, with zeros between. Wires only.
        #[derive(Module, Default)]
        pub struct $writer {
            pub fields: Signal<In, $fields>,
            pub image: Signal<Out, $crate::stream::Image>,
        }

        impl Logic for $writer {
            #[hdl_gen]
            fn update(&mut self) {
                self.image.next = $((bit_cast::<512, { $unit * $size }>(self.fields.val().$name)
                    << (512 - $unit * ($offset + $size))))|+;
            }
        }
    };
}
pub(crate) use layout;

/// Keeps the first 64 bytes of each frame that passes, and counts its beats.
///
/// A beat shows in `image` a cycle later. Reset takes the next beat for a frame's first.
#[derive(Module, Default)]
pub struct ImageCatcher<const W: usize, const K: usize> {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, Bit>,
    pub data: Signal<In, Bits<W>>,
    pub last: Signal<In, Bit>,
    /// The number of the beat on `data`, up to 255.
    pub beat: Signal<Out, Bits<8>>,
    pub image: Signal<Out, Image>,
    big_endian: ByteSwap<W, K>,
    kept: Vec<Reg<Bits<W>>>,
    count: Reg<Bits<8>>,
}

impl<const W: usize, const K: usize> ImageCatcher<W, K> {
    pub fn new() -> Self {
        Self {
            kept: several(Image::BITS / W, |_| Reg::no_reset()),
            ..Self::default()
        }
    }
}

impl<const W: usize, const K: usize> Logic for ImageCatcher<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count);
        self.beat.next = self.count.q.val();
        self.big_endian.word.next = self.data.val();
        self.image.next = 0.into();
        for index in 0..self.kept.len() {
            dff_setup!(self, clock, kept[index]);
            if self.valid.val() && self.count.q.val().index() == index {
                self.kept[index].d.next = self.big_endian.swapped.val();
            }
            self.image.next = self.image.val()
                | (bit_cast::<512, W>(self.kept[index].q.val()) << (512 - W - index * W) as u64);
        }
        if self.valid.val() {
            if self.last.val() {
                self.count.d.next = 0.into();
            } else if !self.count.q.val().all() {
                self.count.d.next = self.count.q.val() + 1;
            }
        }
    }
}

/// Picks one beat of an image, in stream order. Combinational.
#[derive(Module, Default)]
pub struct ImageBeat<const W: usize, const K: usize> {
    pub image: Signal<In, Image>,
    /// Counts modulo the beats in an image.
    pub beat: Signal<In, Bits<8>>,
    pub data: Signal<Out, Bits<W>>,
    stream_order: ByteSwap<W, K>,
}

impl<const W: usize, const K: usize> Logic for ImageBeat<W, K> {
    #[hdl_gen]
    fn update(&mut self) {
        self.stream_order.word.next = self.image.val().get_bits::<W>(512 - W);
        for index in 1..512 / W {
            if ((self.beat.val().index() * W) & 511) == index * W {
                self.stream_order.word.next = self.image.val().get_bits::<W>(512 - W - index * W);
            }
        }
        self.data.next = self.stream_order.swapped.val();
    }
}
