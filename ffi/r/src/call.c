// The life of a call: its options, interrupts, errors and clean-up.
#include <setjmp.h>
#include <string.h>

#include "glue.h"

static SEXP poll_interrupt(void *unused) {
  (void)unused;
  R_CheckUserInterrupt();
  return R_NilValue;
}

static void land(void *landing, Rboolean jumped) {
  if (jumped) longjmp(*(jmp_buf *)landing, 1);
}

// Stops R's jump within these C frames. Rust then returns normally, and check() lets the jump go on.
static bool goes_on(const char *stage, size_t done, size_t total, void *context) {
  (void)stage, (void)done, (void)total;
  call *it = context;
  jmp_buf landing;
  if (setjmp(landing)) {
    it->interrupted = true;
    return false;
  }
  R_UnwindProtect(poll_interrupt, NULL, land, &landing, it->jump);
  return true;
}

void check(call *it, ptb_status status) {
  if (it->interrupted) R_ContinueUnwind(it->jump);
  if (status != PTB_OK) Rf_errorcall(R_NilValue, "%s", ptb_error_message(it->error));
}

static void add_prior(call *it, SEXP prior) {
  const char *const *upper = to_texts(field(prior, "upstream")), *const *lower = to_texts(field(prior, "downstream"));
  SEXP odds = field(prior, "log_odds");
  for (R_xlen_t row = 0; row < XLENGTH(odds); row++) {
    check(it, ptb_options_add_prior(it->options, upper[row], lower[row], REAL(odds)[row], &it->error));
  }
}

static ptb_status set_option(call *it, const char *name, SEXP value) {
  if (!strcmp(name, "seed")) return ptb_options_set_seed(it->options, (uint64_t)Rf_asReal(value), &it->error);
  if (!strcmp(name, "threads")) return ptb_options_set_threads(it->options, (size_t)Rf_asReal(value), &it->error);
  if (Rf_inherits(value, "AsIs"))
    return ptb_options_set_list(it->options, name, to_texts(value), XLENGTH(value), &it->error);
  if (Rf_isLogical(value)) return ptb_options_set_flag(it->options, name, Rf_asLogical(value), &it->error);
  if (Rf_isString(value)) return ptb_options_set_text(it->options, name, to_text(value), &it->error);
  return ptb_options_set_number(it->options, name, Rf_asReal(value), &it->error);
}

void set_options(call *it, SEXP settings) {
  ptb_options_free(it->options);
  check(it, ptb_options_new(&it->options, &it->error));
  check(it, ptb_options_set_progress(it->options, goes_on, it, &it->error));
  const char *const *names = to_texts(Rf_getAttrib(settings, R_NamesSymbol));
  for (R_xlen_t index = 0; index < Rf_xlength(settings); index++) {
    SEXP value = VECTOR_ELT(settings, index);
    if (Rf_isNewList(value)) add_prior(it, value);
    else check(it, set_option(it, names[index], value));
  }
}

typedef struct {
  SEXP (*work)(call *);
  call *it;
} task;

static SEXP start(void *context) {
  task *job = context;
  set_options(job->it, job->it->settings);
  return job->work(job->it);
}

static void free_handles(void *context) {
  call *it = context;
  ptb_options_free(it->options);
  ptb_inputs_free(it->inputs);
  ptb_effects_free(it->effects);
  ptb_laplacian_free(it->laplacian);
  ptb_result_free(it->result);
  ptb_error_free(it->error);
}

SEXP run(SEXP (*work)(call *), SEXP data, SEXP more, SEXP settings) {
  call it = {.data = data, .more = more, .settings = settings, .jump = PROTECT(R_MakeUnwindCont())};
  SEXP value = R_ExecWithCleanup(start, &(task){work, &it}, free_handles, &it);
  UNPROTECT(1);
  return value;
}
