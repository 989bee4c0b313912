// Ranks eight genes from one network, three known hits and one phenotype.
#include <math.h>
#include <perturbine.h>
#include <stdio.h>

int main(void) {
  const char *genes[] = {"LCK", "ZAP70", "LAT", "LCP2", "ACTB", "TUBB", "VIM", "KRT8"};
  const int32_t from[] = {0, 0, 1, 1, 2, 0, 4, 5, 6, 4};
  const int32_t to[] = {1, 2, 2, 3, 3, 3, 5, 6, 7, 7};
  const double changes[] = {-2.1, -3.0, -2.4, -1.9, 0.2, NAN, -0.1, 0.3};
  const ptb_edges network = {
      .name = "physical", .gene_count = 8, .genes = genes, .edge_count = 10, .from = from, .to = to};
  const ptb_matrix phenotypes = {.rows = 8, .columns = 1, .values = changes, .row_names = genes};

  ptb_inputs *inputs = NULL;
  ptb_result *result = NULL;
  ptb_error *error = NULL;
  const ptb_value *ranked = NULL, *scores = NULL;
  const bool failed =
      ptb_inputs_new(&inputs, &error) || ptb_inputs_add_network(inputs, &network, &error) ||
      ptb_inputs_set_labels(inputs, genes, NULL, 3, &error) || ptb_inputs_set_phenotypes(inputs, &phenotypes, &error) ||
      ptb_prioritise(inputs, NULL, &result, &error) || ptb_result_get(result, "ranking/gene", &ranked, &error) ||
      ptb_result_get(result, "ranking/score", &scores, &error);
  if (failed) {
    fprintf(stderr, "error: %s\n", ptb_error_message(error));
  } else {
    for (size_t row = 0; row < ranked->length; row++) printf("%s\t%.2f\n", ranked->text[row], scores->numbers[row]);
  }
  ptb_error_free(error);
  ptb_result_free(result);
  ptb_inputs_free(inputs);
  return failed;
}
