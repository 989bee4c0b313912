// Runs one feature through the C interface, as features.py describes. What it allocates lasts until it exits.
#define _POSIX_C_SOURCE 200809L
#include <perturbine.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define IS(a, b) (strcmp(a, b) == 0)
#define CALL(function, ...) check(function(__VA_ARGS__, &error))

static ptb_error *error;
static ptb_options *options, *reading;
static ptb_edges networks[200];
static size_t network_count;
static ptb_matrix matrix;
static const ptb_value *known;
static int32_t *labels;
static const char *effects_path;

static void check(ptb_status status) {
  if (status != PTB_OK) fprintf(stderr, "%s\n", ptb_error_message(error)), exit(1);
}

// A file's one table, whose columns are its items.
static const ptb_value *load(ptb_input input, const char *path) {
  ptb_inputs *inputs;
  ptb_result *tables;
  const ptb_value *whole;
  CALL(ptb_inputs_new, &inputs);
  CALL(ptb_inputs_read, inputs, input, path, NULL);
  CALL(ptb_inputs_tables, inputs, &tables);
  CALL(ptb_result_get, tables, "", &whole);
  ptb_inputs_free(inputs);
  return &whole->items[input == PTB_PHENOTYPES];
}

static void load_network(const char *path) {
  const ptb_value *table = load(PTB_NETWORKS, path), *columns = table->items;
  const size_t count = columns->length;
  const char **genes = malloc(2 * count * sizeof *genes);
  for (size_t end = 0; end < 2; end++) memcpy(genes + end * count, columns[end].text, count * sizeof *genes);
  networks[network_count++] = (ptb_edges){PTB_NAME_PAIRS, table->name, 0, genes, count, NULL, NULL, columns[2].numbers};
}

static void load_labels(const char *path) {
  known = load(PTB_LABELS, path)->items;
  labels = malloc(known->length * sizeof *labels);
  for (size_t row = 0; row < known->length; row++) labels[row] = (int32_t)known[1].numbers[row];
}

static void load_matrix(const char *path) {
  const ptb_value *table = load(PTB_PHENOTYPES, path);
  const size_t rows = table->items->length, columns = table->length - 1;
  double *values = malloc(rows * columns * sizeof *values);
  const char **names = malloc(columns * sizeof *names);
  for (size_t column = 0; column < columns; column++) {
    memcpy(values + column * rows, table->items[column + 1].numbers, rows * sizeof *values);
    names[column] = table->items[column + 1].name;
  }
  matrix = (ptb_matrix){rows, columns, values, table->items->text, names};
}

static void take(const char *name, const char *value) {
  char *rest;
  const double number = strtod(value, &rest);
  if (IS(name, "network") || IS(name, "graph")) load_network(value);
  else if (IS(name, "labels")) load_labels(value);
  else if (IS(name, "phenotypes") || IS(name, "profiles") || IS(name, "expression")) load_matrix(value);
  else if (IS(name, "effects")) effects_path = value;
  else if (*rest) CALL(ptb_options_set_text, IS(name, "data") ? reading : options, name, value);
  else CALL(ptb_options_set_number, options, name, number);
}

static ptb_result *run(const char *command) {
  ptb_result *result;
  if (IS(command, "prioritise") || IS(command, "evaluate")) {
    ptb_inputs *inputs;
    CALL(ptb_inputs_new, &inputs);
    for (size_t index = 0; index < network_count; index++) CALL(ptb_inputs_add_network, inputs, &networks[index]);
    CALL(ptb_inputs_set_labels, inputs, known->text, labels, known->length);
    CALL(ptb_inputs_set_phenotypes, inputs, &matrix);
    CALL((IS(command, "evaluate") ? ptb_evaluate : ptb_prioritise), inputs, options, &result);
    ptb_inputs_free(inputs);
  } else if (IS(command, "nem")) {
    ptb_effects *effects;
    CALL(ptb_effects_read, effects_path, reading, &effects);
    CALL(ptb_nem, effects, options, &result);
    ptb_effects_free(effects);
  } else if (IS(command, "hierarchy")) {
    CALL(ptb_hierarchy, networks, &result);
  } else {
    CALL((IS(command, "network") ? ptb_correlate : ptb_discretise), &matrix, options, &result);
  }
  return result;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **arguments) {
  CALL(ptb_options_new, &options);
  CALL(ptb_options_new, &reading);
  for (int index = 3; index < count; index++) {
    const char *name = strtok(arguments[index], "=");
    take(name, strtok(NULL, ""));
  }
  ptb_result *result = NULL;
  double fastest = 1e9;
  for (int repeats = atoi(arguments[1]); repeats > 0; repeats--) {
    ptb_result_free(result);
    const double start = now();
    result = run(arguments[2]);
    if (now() - start < fastest) fastest = now() - start;
  }
  printf("%g\n", fastest);
  const ptb_value *whole;
  CALL(ptb_result_get, result, "", &whole);
  for (const ptb_value *column = whole->items->items; column < whole->items->items + whole->items->length; column++) {
    for (size_t row = 0; column->numbers && row < column->length && row < 1000; row++)
      printf("%.17g\n", column->numbers[row]);
  }
}
