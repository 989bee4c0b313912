//! Tests of the command line and of the library as a whole. Those on the shared data are ignored by default.

mod commands;
mod counts;
mod faults;
mod genes;
mod harness;
mod manual;
mod real_hierarchies;
mod real_screens;
mod reference_em;
mod reference_nem;
