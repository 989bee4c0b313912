// The registered entry points. Each takes its data, one more argument that some need, and its options.
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "glue.h"

static SEXP finish(call *it, ptb_status status) {
  const ptb_value *whole;
  check(it, status);
  check(it, ptb_result_get(it->result, "", &whole, &it->error));
  return from_value(whole);
}

// A path, a table or, for a network, edges.
static void add_input(call *it, ptb_input input, SEXP data) {
  if (Rf_isString(data)) {
    check(it, ptb_inputs_read(it->inputs, input, to_text(data), it->options, &it->error));
  } else if (!Rf_isNull(field(data, "genes"))) {
    const ptb_edges edges = to_edges(data);
    check(it, ptb_inputs_add_network(it->inputs, &edges, &it->error));
  } else if (!Rf_isNull(data)) {
    const ptb_table table = to_table(data);
    check(it, ptb_inputs_add_table(it->inputs, input, &table, it->options, &it->error));
  }
  R_CheckUserInterrupt();
}

// They are read under options of their own.
static const ptb_inputs *inputs(call *it) {
  SEXP networks = field(it->data, "networks"), others = field(it->data, "others");
  set_options(it, field(it->data, "settings"));
  check(it, ptb_inputs_new(&it->inputs, &it->error));
  for (R_xlen_t index = 0; index < XLENGTH(others); index++)
    add_input(it, PTB_LABELS + index, VECTOR_ELT(others, index));
  for (R_xlen_t index = 0; index < XLENGTH(networks); index++) add_input(it, PTB_NETWORKS, VECTOR_ELT(networks, index));
  set_options(it, it->settings);
  return it->inputs;
}

// From paths or a table, under options of their own.
static const ptb_effects *effects(call *it) {
  SEXP data = field(it->data, "values");
  set_options(it, field(it->data, "settings"));
  if (Rf_isString(data)) {
    check(it, ptb_effects_read_files(to_texts(data), XLENGTH(data), it->options, &it->effects, &it->error));
  } else {
    const ptb_table table = to_table(data);
    check(it, ptb_effects_from_table(&table, it->options, &it->effects, &it->error));
  }
  set_options(it, it->settings);
  return it->effects;
}

// Defines the entry C_name, whose work is the function body that follows.
#define ENTRY(name)                                                                                            \
  static SEXP name##_work(call *it);                                                                           \
  static SEXP C_##name(SEXP data, SEXP more, SEXP settings) { return run(name##_work, data, more, settings); } \
  static SEXP name##_work(call *it)

ENTRY(prioritise) {
  const ptb_inputs *data = inputs(it);
  return finish(it, ptb_prioritise(data, it->options, &it->result, &it->error));
}

ENTRY(evaluate) {
  const ptb_inputs *data = inputs(it);
  return finish(it, ptb_evaluate(data, it->options, &it->result, &it->error));
}

ENTRY(figure) {
  const ptb_inputs *data = inputs(it);
  return finish(it, ptb_figure(to_text(it->more), data, it->options, &it->result, &it->error));
}

ENTRY(read) {
  check(it, ptb_inputs_new(&it->inputs, &it->error));
  check(it, ptb_inputs_read(it->inputs, Rf_asInteger(it->more), to_text(it->data), it->options, &it->error));
  return finish(it, ptb_inputs_tables(it->inputs, &it->result, &it->error));
}

ENTRY(correlate) {
  const ptb_matrix profiles = to_matrix(it->data);
  return finish(it, ptb_correlate(&profiles, it->options, &it->result, &it->error));
}

ENTRY(thin) {
  const ptb_edges network = to_edges(it->data);
  return finish(it, ptb_thin(&network, (size_t)Rf_asReal(it->more), &it->result, &it->error));
}

ENTRY(simulate_screen) { return finish(it, ptb_simulate_screen(it->options, &it->result, &it->error)); }

ENTRY(nem) {
  const ptb_effects *data = effects(it);
  return finish(it, ptb_nem(data, it->options, &it->result, &it->error));
}

ENTRY(contrast) {
  const ptb_counts counts = to_counts(it->data, it->more);
  return finish(it, ptb_contrast(&counts, it->options, &it->result, &it->error));
}

ENTRY(nem_of_counts) {
  const ptb_counts counts = to_counts(it->data, it->more);
  return finish(it, ptb_nem_of_counts(&counts, it->options, &it->result, &it->error));
}

ENTRY(score) {
  const ptb_effects *data = effects(it);
  ptb_edges *graphs = (ptb_edges *)R_alloc(XLENGTH(it->more), sizeof *graphs);
  for (R_xlen_t index = 0; index < XLENGTH(it->more); index++) graphs[index] = to_edges(VECTOR_ELT(it->more, index));
  return finish(it, ptb_score(data, graphs, XLENGTH(it->more), it->options, &it->result, &it->error));
}

ENTRY(tidy) {
  if (Rf_isString(it->data))
    return finish(it, ptb_tidy_file(to_text(it->data), Rf_asInteger(it->more), it->options, &it->result, &it->error));
  const ptb_table table = to_table(it->data);
  return finish(it, ptb_tidy(&table, Rf_asInteger(it->more), it->options, &it->result, &it->error));
}

ENTRY(discretise) {
  const ptb_matrix expression = to_matrix(it->data);
  return finish(it, ptb_discretise(&expression, it->options, &it->result, &it->error));
}

ENTRY(hierarchy) {
  const ptb_edges graph = to_edges(it->data);
  return finish(it, ptb_hierarchy(&graph, &it->result, &it->error));
}

ENTRY(simulate_hierarchy) { return finish(it, ptb_simulate_hierarchy(it->options, &it->result, &it->error)); }

ENTRY(solve_laplacian) {
  const ptb_edges network = to_edges(it->data);
  SEXP b = field(it->more, "b"), x = PROTECT(Rf_duplicate(field(it->more, "start")));
  const double shift = Rf_asReal(field(it->more, "shift"));
  check(it, ptb_laplacian_new(&network, &it->laplacian, &it->error));
  check(it, ptb_laplacian_solve(it->laplacian, shift, REAL(b), REAL(x), Rf_nrows(b), Rf_ncols(b), it->options, NULL,
                                &it->error));
  UNPROTECT(1);
  return x;
}

// The cast through void (*)(void) tells the compiler that the change of type is meant.
#define REGISTER(name) \
  { "C_" #name, (DL_FUNC)(void (*)(void))C_##name, 3 }

attribute_visible void R_init_perturbine(DllInfo *library) {
  static const R_CallMethodDef entries[] = {
      REGISTER(prioritise),      REGISTER(evaluate),
      REGISTER(figure),          REGISTER(read),
      REGISTER(correlate),       REGISTER(thin),
      REGISTER(simulate_screen), REGISTER(nem),
      REGISTER(score),           REGISTER(contrast),
      REGISTER(nem_of_counts),   REGISTER(tidy),
      REGISTER(discretise),      REGISTER(simulate_hierarchy),
      REGISTER(solve_laplacian), REGISTER(hierarchy),
      {NULL, NULL, 0},
  };
  R_registerRoutines(library, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
