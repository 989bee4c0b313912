// Calls every function of the header, rightly and wrongly. It writes two small files into the working folder.
#include <math.h>
#include <perturbine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ptb_error *error;

static void expect(bool holds, const char *what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n%s\n", line, what, ptb_error_message(error));
  exit(1);
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == PTB_OK && error == NULL)
#define FAILS(call, status, words) \
  (EXPECT((call) == (status) && strstr(ptb_error_message(error), words)), ptb_error_free(error), error = NULL)
#define IS(a, b) EXPECT(strcmp(a, b) == 0)

static const ptb_value *get(const ptb_result *result, const char *path) {
  const ptb_value *value;
  OK(ptb_result_get(result, path, &value, &error));
  return value;
}

static ptb_options *options_with(const char *name, double value) {
  ptb_options *options;
  OK(ptb_options_new(&options, &error));
  OK(ptb_options_set_number(options, name, value, &error));
  return options;
}

static void write_file(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

// Two cliques of five genes. The first three genes are hits, and the last three are not.
static const char *genes[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
static const int32_t from[] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 5, 5, 5, 5, 6, 6, 6, 7, 7, 8};
static const int32_t to[] = {1, 2, 3, 4, 2, 3, 4, 3, 4, 4, 6, 7, 8, 9, 7, 8, 9, 8, 9, 9};
static const int32_t starts[] = {0, 4, 7, 9, 10, 10, 14, 17, 19, 20, 20};
static const int32_t labels[] = {1, 1, 1, -1, -1, PTB_UNLABELLED, -1, 0, 0, PTB_NEGATIVE};
static const double changes[] = {2, 3, 2, 1.5, 2.5, 0, NAN, 0.2, -1, 0};

static ptb_result *rank(ptb_edges network, const ptb_options *options) {
  ptb_inputs *inputs;
  ptb_result *result;
  const char **names = network.genes ? genes : NULL;
  OK(ptb_inputs_new(&inputs, &error));
  OK(ptb_inputs_add_network(inputs, &network, &error));
  OK(ptb_inputs_set_labels(inputs, names, labels, 10, &error));
  OK(ptb_inputs_set_phenotypes(inputs, &(ptb_matrix){10, 1, changes, names, NULL}, &error));
  OK(ptb_prioritise(inputs, options, &result, &error));
  ptb_inputs_free(inputs);
  return result;
}

static void every_form_of_a_network_ranks_alike(void) {
  const char *pairs[40];
  for (int edge = 0; edge < 20; edge++) pairs[edge] = genes[from[edge]], pairs[20 + edge] = genes[to[edge]];
  const ptb_edges forms[] = {
      {PTB_INDEX_PAIRS, "n", 10, genes, 20, from, to, NULL},
      {PTB_NAME_PAIRS, "n", 0, pairs, 20, NULL, NULL, NULL},
      {PTB_COMPRESSED, NULL, 10, NULL, 20, starts, to, NULL},
  };
  ptb_options *options = options_with("restarts", 2);
  OK(ptb_options_set_text(options, "method", "em", &error));
  OK(ptb_options_set_flag(options, "absolute", true, &error));
  OK(ptb_options_set_seed(options, 7, &error));
  OK(ptb_options_set_threads(options, 2, &error));
  ptb_result *first = rank(forms[0], options);
  IS(get(first, "ranking/gene")->text[0], "e");
  EXPECT(get(first, "ranking")->kind == PTB_TABLE && get(first, "summary/seed")->numbers[0] == 7);
  EXPECT(get(first, "summary/options/absolute")->kind == PTB_FLAGS && get(first, "")->kind == PTB_LIST);
  for (int form = 1; form < 3; form++) {
    ptb_result *other = rank(forms[form], options);
    EXPECT(!memcmp(get(first, "ranking/score")->numbers, get(other, "ranking/score")->numbers, 4 * sizeof(double)));
    IS(get(other, "ranking/gene")->text[0], form == 2 ? "4" : "e");
    ptb_result_free(other);
  }
  const ptb_value *value;
  FAILS(ptb_result_get(first, "ranking/size", &value, &error), PTB_BAD_ARGUMENT, "no size");
  ptb_result_free(first);
  ptb_options_free(options);
}

static bool cancel(const char *stage, size_t done, size_t total, void *calls) {
  EXPECT(*stage && done <= total);
  ++*(int *)calls;
  return false;
}

static void a_simulated_screen_is_evaluated_or_cancelled(void) {
  ptb_options *options = options_with("genes", 60);
  ptb_result *screen, *result;
  ptb_inputs *inputs;
  OK(ptb_simulate_screen(options, &screen, &error));
  ptb_options_free(options);
  const ptb_value *names = get(screen, "phenotypes/gene"), *truth = get(screen, "truth/label");
  int32_t classes[60];
  for (int gene = 0; gene < 60; gene++) classes[gene] = (int32_t)truth->numbers[gene];
  OK(ptb_inputs_new(&inputs, &error));
  OK(ptb_inputs_add_network(inputs, &(ptb_edges){PTB_INDEX_PAIRS, "n", 60, names->text, 20, from, to, NULL}, &error));
  OK(ptb_inputs_set_labels(inputs, get(screen, "truth/gene")->text, classes, 60, &error));
  OK(ptb_inputs_set_exclude(inputs, names->text, 2, &error));

  options = options_with("folds", 2);
  OK(ptb_evaluate(inputs, options, &result, &error));
  IS(get(result, "performance/method")->text[0], "crossfit");
  EXPECT(get(result, "summary/input/genes")->numbers[0] == 58);
  ptb_result_free(result);

  int calls = 0;
  FAILS(ptb_prioritise(inputs, options, &result, &error), PTB_BAD_ARGUMENT, "folds is not an option");
  OK(ptb_options_set_progress(options, cancel, &calls, &error));
  FAILS(ptb_evaluate(inputs, options, &result, &error), PTB_CANCELLED, "cancelled");
  EXPECT(calls == 1 && result == NULL);
  ptb_options_free(options);
  ptb_inputs_free(inputs);
  ptb_result_free(screen);
}

static void files_are_read(void) {
  ptb_inputs *inputs;
  ptb_options *options;
  ptb_effects *effects;
  ptb_result *tables;
  write_file("table.csv", "gene,x,y\na,1,0\nb,0,1\n");
  write_file("pairs.sif", "a pp b c\n");
  OK(ptb_inputs_new(&inputs, &error));
  OK(ptb_options_new(&options, &error));
  OK(ptb_options_set_list(options, "columns", (const char *[]){"y"}, 1, &error));
  OK(ptb_inputs_read(inputs, PTB_PHENOTYPES, "table.csv", options, &error));
  OK(ptb_inputs_read(inputs, PTB_NETWORKS, "pairs.sif", NULL, &error));
  FAILS(ptb_inputs_read(inputs, PTB_LABELS, "absent.tsv", NULL, &error), PTB_BAD_INPUT, "absent.tsv");
  FAILS(ptb_inputs_read(inputs, 9, "table.csv", NULL, &error), PTB_BAD_ARGUMENT, "9 is not a ptb_input");
  OK(ptb_inputs_tables(inputs, &tables, &error));
  EXPECT(get(tables, "phenotypes")->length == 2 && get(tables, "phenotypes/y")->numbers[1] == 1);
  IS(get(tables, "pairs/gene_b")->text[1], "c");
  OK(ptb_effects_read("table.csv", NULL, &effects, &error));
  ptb_effects_free(effects);
  ptb_result_free(tables);
  ptb_options_free(options);
  ptb_inputs_free(inputs);
}

static void networks_are_built_and_thinned(void) {
  ptb_result *result;
  OK(ptb_correlate(&(ptb_matrix){3, 3, (double[]){1, 2, 3, 2, 4, 2, 3, 6, 1}, genes, NULL}, NULL, &result, &error));
  EXPECT(get(result, "edges/weight")->length == 1 && fabs(get(result, "edges/weight")->numbers[0] - 1) < 1e-12);
  ptb_result_free(result);
  OK(ptb_thin(&(ptb_edges){PTB_INDEX_PAIRS, NULL, 10, genes, 20, from, to, NULL}, 1, &result, &error));
  EXPECT(get(result, "summary/edges")->numbers[0] == 8);
  ptb_result_free(result);
}

static void a_hierarchy_is_inferred_and_scored(void) {
  double values[60];
  for (int row = 0; row < 30; row++) values[row] = 1, values[30 + row] = row % 2;
  ptb_effects *effects;
  ptb_result *fit, *scores;
  ptb_options *options = options_with("bootstrap", 5);
  OK(ptb_effects_from_matrix(&(ptb_matrix){30, 2, values, NULL, genes}, NULL, &effects, &error));
  OK(ptb_nem(effects, options, &fit, &error));
  IS(get(fit, "relations/upstream")->text[0], "a");
  EXPECT(get(fit, "relations/support")->numbers[0] == 1 && strstr(get(fit, "hierarchy.svg")->text[0], "<svg"));
  EXPECT(strstr(get(fit, "report.html")->text[0], "Findings"));
  OK(ptb_figure(get(fit, "figure.json")->text[0], NULL, NULL, &scores, &error));
  IS(get(scores, "hierarchy.svg")->text[0], get(fit, "hierarchy.svg")->text[0]);
  ptb_result_free(scores);
  FAILS(ptb_figure("{}", NULL, NULL, &scores, &error), PTB_BAD_INPUT, "figure.json");

  const ptb_edges graphs[] = {
      {PTB_NAME_PAIRS, "right", 0, genes, 1, NULL, NULL, NULL},
      {PTB_INDEX_PAIRS, "wrong", 2, genes, 1, to, from, NULL},
  };
  OK(ptb_score(effects, graphs, 2, NULL, &scores, &error));
  EXPECT(get(scores, "scores/lead")->numbers[1] < 0);
  ptb_result_free(scores);
  ptb_result_free(fit);

  OK(ptb_options_add_prior(options, "a", "b", -INFINITY, &error));
  OK(ptb_nem(effects, options, &fit, &error));
  EXPECT(get(fit, "relations/upstream")->length == 0);
  ptb_result_free(fit);
  OK(ptb_options_set_text(options, "method", "guess", &error));
  FAILS(ptb_nem(effects, options, &fit, &error), PTB_BAD_ARGUMENT, "method: unknown choice `guess`");
  ptb_effects_free(effects);
  FAILS(ptb_effects_from_matrix(&(ptb_matrix){10, 1, changes, NULL, NULL}, NULL, &effects, &error), PTB_BAD_INPUT,
        "0 and 1");
  ptb_options_free(options);
}

static void an_activator_and_its_repressor_oppose(void) {
  double values[800];
  for (int row = 0; row < 400; row++) {
    const double change = row < 40 ? (row % 2 ? 6 : -9) : 0;
    values[row] = change + sin(row * row), values[400 + row] = -2 * change + cos(3.0 * row * row);
  }
  ptb_effects *effects;
  ptb_result *fit;
  ptb_options *options;
  OK(ptb_options_new(&options, &error));
  OK(ptb_options_set_text(options, "data", "z-scores", &error));
  OK(ptb_effects_from_matrix(&(ptb_matrix){400, 2, values, NULL, genes}, options, &effects, &error));
  OK(ptb_nem(effects, NULL, &fit, &error));
  EXPECT(get(fit, "relations/sign")->length == 2 && get(fit, "relations/sign")->numbers[0] == -1);
  ptb_result_free(fit);
  ptb_effects_free(effects);
  FAILS(ptb_effects_read_files((const char *[]){"a.absent", "b.absent"}, 2, options, &effects, &error), PTB_BAD_INPUT,
        "a.absent");
  ptb_options_free(options);
}

static void named_columns_get_their_roles(void) {
  const char *upper[] = {"a", "b"}, *lower[] = {"b", "c"}, *gaps[] = {"b", NULL};
  ptb_column columns[] = {{"target", lower, NULL}, {"source", upper, NULL}, {"logFC", NULL, (double[]){-1, 2}}};
  ptb_table table = {"mine", 2, 2, columns};
  ptb_result *tidy;
  OK(ptb_tidy(&table, PTB_RELATIONS, NULL, &tidy, &error));
  EXPECT(!strcmp(get(tidy, "relations/upstream")->text[0], "a") && get(tidy, "summary/columns")->length == 1);
  ptb_result_free(tidy);

  ptb_inputs *inputs;
  OK(ptb_inputs_new(&inputs, &error));
  OK(ptb_inputs_add_table(inputs, PTB_NETWORKS, &table, NULL, &error));
  columns[0] = (ptb_column){"target", gaps, NULL};
  FAILS(ptb_inputs_add_table(inputs, PTB_NETWORKS, &table, NULL, &error), PTB_BAD_INPUT, "mine: row 2");
  ptb_inputs_free(inputs);

  ptb_effects *effects;
  columns[0] = (ptb_column){"gene", lower, NULL};
  table.column_count = 3;
  OK(ptb_effects_from_table(&table, NULL, &effects, &error));
  ptb_effects_free(effects);
}

// Four bulk samples by 40 genes. The knock-down has eight times the first gene.
static void counts_become_effects(void) {
  int32_t starts[5] = {0, 40, 80, 120, 160}, rows[160];
  double values[160];
  for (int entry = 0; entry < 160; entry++) {
    rows[entry] = entry % 40;
    values[entry] = (100 + entry * entry % 13) * (entry == 80 || entry == 120 ? 8 : 1);
  }
  const ptb_column columns[] = {{"sample", (const char *[]){"0", "1", "2", "3"}, NULL},
                                {"target", (const char *[]){"none", "none", "a", "a"}, NULL}};
  ptb_counts counts = {NULL, 40, 4, starts, rows, values, NULL, NULL, &(ptb_table){"sheet", 4, 2, columns}};
  ptb_result *result;
  FAILS(ptb_contrast(&counts, NULL, &result, &error), PTB_BAD_INPUT, "a (2), none (2)");
  ptb_options *options;
  OK(ptb_options_new(&options, &error));
  OK(ptb_options_set_text(options, "control", "none", &error));
  OK(ptb_contrast(&counts, options, &result, &error));
  EXPECT(fabs(get(result, "effects/log_fold_change")->numbers[0] - 3) < 0.2);
  ptb_result_free(result);
  OK(ptb_nem_of_counts(&counts, options, &result, &error));
  EXPECT(get(result, "perturbations/effects")->numbers[0] == 1);
  ptb_result_free(result);
  rows[0] = -1;
  FAILS(ptb_contrast(&counts, options, &result, &error), PTB_BAD_ARGUMENT, "the counts");
  ptb_options_free(options);
}

static void expression_becomes_effects(void) {
  ptb_effects *effects;
  OK(ptb_effects_from_differential(&(ptb_differential){2, genes, genes + 2, changes, (double[]){0.01, 0.9}}, NULL,
                                   &effects, &error));
  ptb_effects_free(effects);

  ptb_options *options = options_with("deviations", 1.2);
  ptb_result *result;
  OK(ptb_discretise(&(ptb_matrix){10, 1, changes, NULL, genes}, options, &result, &error));
  const double *calls = get(result, "effects/a")->numbers;
  EXPECT(calls[0] == 0 && calls[1] == 1 && isnan(calls[6]) && get(result, "summary/alpha")->kind == PTB_NONE);
  ptb_result_free(result);
  ptb_options_free(options);
  OK(ptb_simulate_hierarchy(NULL, &result, &error));
  EXPECT(get(result, "effects")->length == 1 + 8 * 3);
  ptb_result_free(result);
}

static void a_graph_with_a_cycle_is_reduced(void) {
  ptb_result *result;
  const ptb_edges graph = {PTB_INDEX_PAIRS, NULL, 3, genes, 3, (int32_t[]){0, 1, 1}, (int32_t[]){1, 0, 2}, NULL};
  OK(ptb_hierarchy(&graph, &result, &error));
  EXPECT(get(result, "relations/upstream")->length == 4 && get(result, "groups/level")->numbers[0] == 2);
  IS(get(result, "hierarchy/upstream")->text[0], "a+b");
  ptb_result_free(result);
}

static void the_laplacian_multiplies_and_solves(void) {
  ptb_laplacian *laplacian;
  ptb_convergence convergence;
  double x[] = {5, 1}, b[] = {3, 0};
  OK(ptb_laplacian_new(&(ptb_edges){PTB_INDEX_PAIRS, NULL, 2, NULL, 1, from, to, (double[]){2}}, &laplacian, &error));
  OK(ptb_laplacian_multiply(laplacian, x, x, 2, 1, NULL, &error));
  EXPECT(x[0] == 8 && x[1] == -8);
  OK(ptb_laplacian_solve(laplacian, 1, b, x, 2, 1, NULL, &convergence, &error));
  EXPECT(fabs(x[0] - 1.8) < 1e-7 && fabs(x[1] - 1.2) < 1e-7 && convergence.residual < 1e-8);
  FAILS(ptb_laplacian_solve(laplacian, 0, b, x, 2, 1, NULL, NULL, &error), PTB_NOT_CONVERGED, "residual");
  FAILS(ptb_laplacian_solve(laplacian, 1, b, x, 1, 2, NULL, NULL, &error), PTB_BAD_INPUT, "1 x 2");
  ptb_laplacian_free(laplacian);
}

static void bad_arguments_are_refused(void) {
  ptb_result *result;
  const struct {
    ptb_edges edges;
    const char *words;
  } cases[] = {
      {{7, NULL, 10, genes, 20, from, to, NULL}, "7 is not a ptb_format"},
      {{PTB_INDEX_PAIRS, NULL, 9, genes, 20, from, to, NULL}, "names gene 9"},
      {{PTB_INDEX_PAIRS, NULL, 10, genes, 1, labels + 3, to, NULL}, "names gene -1"},
      {{PTB_INDEX_PAIRS, NULL, 10, genes, 20, NULL, to, NULL}, "from is null"},
      {{PTB_INDEX_PAIRS, NULL, 10, genes, SIZE_MAX, from, to, NULL}, "limit"},
      {{PTB_COMPRESSED, NULL, SIZE_MAX, NULL, 20, starts, to, NULL}, "limit"},
      {{PTB_COMPRESSED, NULL, 10, NULL, 19, starts, to, NULL}, "must rise"},
      {{PTB_NAME_PAIRS, NULL, 0, (const char *[]){"a", NULL}, 1, NULL, NULL, NULL}, "is null"},
      {{PTB_NAME_PAIRS, NULL, 0, (const char *[]){"a", "\xff"}, 1, NULL, NULL, NULL}, "not UTF-8"},
  };
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
    FAILS(ptb_hierarchy(&cases[index].edges, &result, &error), PTB_BAD_ARGUMENT, cases[index].words);
  }
  FAILS(ptb_discretise(&(ptb_matrix){SIZE_MAX, 2, changes, NULL, NULL}, NULL, &result, &error), PTB_BAD_ARGUMENT,
        "limit");
  FAILS(ptb_nem(NULL, NULL, &result, &error), PTB_BAD_ARGUMENT, "effects is null");
  FAILS(ptb_simulate_screen(NULL, NULL, &error), PTB_BAD_ARGUMENT, "out is null");
  EXPECT(ptb_prioritise(NULL, NULL, &result, NULL) == PTB_BAD_ARGUMENT && !*ptb_error_message(NULL));
  ptb_effects_free(NULL), ptb_error_free(NULL), ptb_inputs_free(NULL);
  ptb_laplacian_free(NULL), ptb_options_free(NULL), ptb_result_free(NULL);
}

static void a_graph_comes_back_as_indices(void) {
  const int32_t upper[] = {2, 0}, lower[] = {0, 1};
  const uint32_t *from, *to;
  ptb_result *result;
  OK(ptb_hierarchy(&(ptb_edges){PTB_INDEX_PAIRS, NULL, 3, NULL, 2, upper, lower, NULL}, &result, &error));
  OK(ptb_result_indices(result, "relations/upstream", &from, &error));
  OK(ptb_result_indices(result, "relations/downstream", &to, &error));
  EXPECT(!memcmp(from, (uint32_t[]){0, 2, 2}, 12) && !memcmp(to, (uint32_t[]){1, 0, 1}, 12));
  FAILS(ptb_result_indices(result, "groups/level", &to, &error), PTB_BAD_ARGUMENT, "not a column of text");
  ptb_result_free(result);
  FAILS(ptb_tidy_file("absent.tsv", PTB_RELATIONS, NULL, &result, &error), PTB_BAD_INPUT, "absent.tsv");
}

static void one_options_object_serves_reading_and_fitting(void) {
  const double values[] = {9, 9, 0.5, -0.5, 9, -0.5, 0.5, 0};
  ptb_effects *effects;
  ptb_result *fit;
  ptb_options *options = options_with("bootstrap", 2);
  OK(ptb_options_set_text(options, "data", "z-scores", &error));
  OK(ptb_effects_from_matrix(&(ptb_matrix){4, 2, values, NULL, genes}, options, &effects, &error));
  OK(ptb_nem(effects, options, &fit, &error));
  IS(get(fit, "summary/input/data")->text[0], "z-scores");
  FAILS(ptb_options_add_prior(options, "a", "b", NAN, &error), PTB_BAD_ARGUMENT, "NaN");
  ptb_result_free(fit);
  ptb_effects_free(effects);
  ptb_options_free(options);
}

int main(void) {
  a_graph_comes_back_as_indices();
  one_options_object_serves_reading_and_fitting();
  EXPECT(strchr(ptb_version(), '.'));
  every_form_of_a_network_ranks_alike();
  a_simulated_screen_is_evaluated_or_cancelled();
  files_are_read();
  networks_are_built_and_thinned();
  a_hierarchy_is_inferred_and_scored();
  an_activator_and_its_repressor_oppose();
  named_columns_get_their_roles();
  counts_become_effects();
  expression_becomes_effects();
  a_graph_with_a_cycle_is_reduced();
  the_laplacian_multiplies_and_solves();
  bad_arguments_are_refused();
  return 0;
}
