// Package metric scores separated stems against the true ones, in decibels.
//
// SI-SDR (Le Roux, Wisdom, Erdogan and Hershey, 2019) compares a stem e with
// the multiple of the true stem s that is nearest to it, over all channels:
//
//	SI-SDR = |as|² / |e − as|²,  a = ⟨e, s⟩ / |s|²
//
// BSS Eval (Vincent, Gribonval and Févotte, 2006) forgives a filter of 512
// taps. With Pₛe the nearest that such a filter of s comes to e, and Pe the
// nearest that filters of all the true stems come together,
//
//	SDR = |Pₛe|² / |e − Pₛe|²     all that is wrong
//	SIR = |Pₛe|² / |Pe − Pₛe|²    what leaks in from other stems
//	SAR = |Pe|² / |e − Pe|²       artefacts
//
// These are mir_eval's bss_eval_sources. With several channels they are its
// bss_eval_images: the filters may mix the channels, and SDR = |s|² / |e − s|².
//
// [MedianSDR] is the SDR that papers on MUSDB18 quote from museval (Stöter,
// Liutkus and Ito, 2018): that last ratio in each second, and its median.
//
// Recordings are read in blocks, so memory does not depend on their length.
package metric
