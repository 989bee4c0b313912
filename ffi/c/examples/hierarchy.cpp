// Orders three perturbed genes by their nested effects, with handles that free themselves.
#include <perturbine.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

struct Free {
  void operator()(ptb_effects *handle) const { ptb_effects_free(handle); }
  void operator()(ptb_error *handle) const { ptb_error_free(handle); }
  void operator()(ptb_options *handle) const { ptb_options_free(handle); }
  void operator()(ptb_result *handle) const { ptb_result_free(handle); }
};
template <class T> using Handle = std::unique_ptr<T, Free>;

// Calls a function of the library, and throws its error.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
  ptb_error *error = nullptr;
  if (function(arguments..., &error) != PTB_OK)
    throw std::runtime_error(ptb_error_message(Handle<ptb_error>(error).get()));
}

// The same for a function that hands something out.
template <class T, class Function, class... Arguments> T *take(Function function, Arguments... arguments) {
  T *out = nullptr;
  call(function, arguments..., &out);
  return out;
}

int main() try {
  // Knocking down tak shows all the effects; rel and hep show one half each.
  const size_t rows = 40;
  const char *genes[] = {"tak", "rel", "hep"};
  std::vector<double> values(3 * rows, 1.0);
  for (size_t row = 0; row < rows; row++) values[(1 + row % 2) * rows + row] = 0.0;
  const ptb_matrix matrix{rows, 3, values.data(), nullptr, genes};

  const Handle<ptb_effects> effects(take<ptb_effects>(ptb_effects_from_matrix, &matrix, nullptr));
  const Handle<ptb_options> options(take<ptb_options>(ptb_options_new));
  call(ptb_options_set_number, options.get(), "bootstrap", 100);
  const Handle<ptb_result> result(take<ptb_result>(ptb_nem, effects.get(), options.get()));

  const auto get = [&](const char *path) { return take<const ptb_value>(ptb_result_get, result.get(), path); };
  const auto upper = get("hierarchy/upstream"), lower = get("hierarchy/downstream"), support = get("hierarchy/support");
  for (size_t row = 0; row < upper->length; row++) {
    std::cout << upper->text[row] << " -> " << lower->text[row] << ", support " << support->numbers[row] << '\n';
  }
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
