// The registered entry points. Each takes its data, one more argument that some need, and its options.
#include <R_ext/Rdynload.h>

#include "glue.h"

static SEXP finish(call *it, ptb_status status) {
  const ptb_value *whole;
  check(it, status);
  check(it, ptb_result_get(it->result, "", &whole, &it->error));
  return from_value(whole);
}

static const ptb_inputs *inputs(call *it) {
  SEXP networks = field(it->data, "networks"), labels = field(it->data, "labels");
  SEXP phenotypes = field(it->data, "phenotypes"), exclude = field(it->data, "exclude");
  check(it, ptb_inputs_new(&it->inputs, &it->error));
  for (R_xlen_t index = 0; index < XLENGTH(networks); index++) {
    const ptb_edges network = to_edges(VECTOR_ELT(networks, index));
    check(it, ptb_inputs_add_network(it->inputs, &network, &it->error));
    R_CheckUserInterrupt();
  }
  const char *const *known = to_texts(Rf_getAttrib(labels, R_NamesSymbol));
  check(it, ptb_inputs_set_labels(it->inputs, known, INTEGER(labels), XLENGTH(labels), &it->error));
  check(it, ptb_inputs_set_exclude(it->inputs, to_texts(exclude), XLENGTH(exclude), &it->error));
  if (!Rf_isNull(phenotypes)) {
    const ptb_matrix matrix = to_matrix(phenotypes);
    check(it, ptb_inputs_set_phenotypes(it->inputs, &matrix, &it->error));
  }
  return it->inputs;
}

// From paths, a matrix, or the four columns of a long table, under options of their own.
static const ptb_effects *effects(call *it) {
  SEXP data = field(it->data, "values");
  set_options(it, field(it->data, "settings"));
  if (Rf_isString(data)) {
    check(it, ptb_effects_read_files(to_texts(data), XLENGTH(data), it->options, &it->effects, &it->error));
  } else if (Rf_isMatrix(data)) {
    const ptb_matrix matrix = to_matrix(data);
    check(it, ptb_effects_from_matrix(&matrix, it->options, &it->effects, &it->error));
  } else {
    const ptb_differential table = {XLENGTH(VECTOR_ELT(data, 0)), to_texts(VECTOR_ELT(data, 0)),
                                    to_texts(VECTOR_ELT(data, 1)), REAL(VECTOR_ELT(data, 2)),
                                    REAL(VECTOR_ELT(data, 3))};
    check(it, ptb_effects_from_differential(&table, it->options, &it->effects, &it->error));
  }
  set_options(it, it->settings);
  return it->effects;
}

// Defines the entry C_name, whose work is the function body that follows.
#define ENTRY(name)                                                                                            \
  static SEXP name##_work(call *it);                                                                           \
  static SEXP C_##name(SEXP data, SEXP more, SEXP settings) { return run(name##_work, data, more, settings); } \
  static SEXP name##_work(call *it)

ENTRY(prioritise) { return finish(it, ptb_prioritise(inputs(it), it->options, &it->result, &it->error)); }

ENTRY(evaluate) { return finish(it, ptb_evaluate(inputs(it), it->options, &it->result, &it->error)); }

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

ENTRY(score) {
  const ptb_effects *data = effects(it);
  ptb_edges *graphs = (ptb_edges *)R_alloc(XLENGTH(it->more), sizeof *graphs);
  for (R_xlen_t index = 0; index < XLENGTH(it->more); index++) graphs[index] = to_edges(VECTOR_ELT(it->more, index));
  return finish(it, ptb_score(data, graphs, XLENGTH(it->more), it->options, &it->result, &it->error));
}

// The places of a long table's four columns, counted from 1, or NULL.
ENTRY(differential_columns) {
  size_t places[4];
  check(it, ptb_differential_columns(to_texts(it->data), XLENGTH(it->data), it->options, &places, &it->error));
  if (places[0] == (size_t)XLENGTH(it->data)) return R_NilValue;
  SEXP out = Rf_allocVector(INTSXP, 4);
  for (int index = 0; index < 4; index++) INTEGER(out)[index] = (int)places[index] + 1;
  return out;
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

void R_init_perturbine(DllInfo *library) {
  static const R_CallMethodDef entries[] = {
      REGISTER(prioritise),
      REGISTER(evaluate),
      REGISTER(read),
      REGISTER(correlate),
      REGISTER(thin),
      REGISTER(simulate_screen),
      REGISTER(nem),
      REGISTER(score),
      REGISTER(differential_columns),
      REGISTER(discretise),
      REGISTER(simulate_hierarchy),
      REGISTER(solve_laplacian),
      REGISTER(hierarchy),
      {NULL, NULL, 0},
  };
  R_registerRoutines(library, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}
