// What the package's C files share. R raises errors by jumping, so it must never do that while Rust is on the stack.
#ifndef GLUE_H
#define GLUE_H

#define R_NO_REMAP
#include <Rinternals.h>
#include <perturbine.h>

// One .Call: its arguments, and every handle that it makes. They are freed however it ends.
typedef struct call {
  SEXP data, more, settings;
  ptb_options *options;
  ptb_inputs *inputs;
  ptb_effects *effects;
  ptb_laplacian *laplacian;
  ptb_result *result;
  ptb_error *error;
  // Where R wanted to jump when the user interrupted.
  SEXP jump;
  bool interrupted;
} call;

// call.c

// Runs `work`, with its options made from the named list `settings`.
SEXP run(SEXP (*work)(call *), SEXP data, SEXP more, SEXP settings);
// Replaces the call's options.
void set_options(call *it, SEXP settings);
// Raises the interrupt or the error, if there was one.
void check(call *it, ptb_status status);

// values.c. What these allocate lasts until the .Call returns.

SEXP field(SEXP list, const char *name);
const char *to_text(SEXP text);
const char *const *to_texts(SEXP texts);
ptb_matrix to_matrix(SEXP matrix);
ptb_table to_table(SEXP table);
ptb_counts to_counts(SEXP counts, SEXP samples);
ptb_edges to_edges(SEXP edges);
SEXP from_value(const ptb_value *value);

#endif
