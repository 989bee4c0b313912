effects <- simulate_hierarchy(genes = 12, effects = 40, beta = 0.4, seed = 1)$effects
support <- function(...) nem(effects, bootstrap = 10, ...)$pairs$support

test_that("set.seed makes results repeat, at any thread count", {
  set.seed(3)
  first <- support(threads = 1)
  expect_false(identical(support(threads = 1), first))
  set.seed(3)
  expect_identical(support(threads = 2), first)
})

test_that("calls work in forked children after the parent has made one", {
  expected <- lapply(1:2, function(seed) support(seed = seed, threads = 2))
  expect_identical(parallel::mclapply(1:2, function(seed) support(seed = seed, threads = 2), mc.cores = 2), expected)
})

test_that("an interrupt stops a fit that would take hours, and leaves no thread behind", {
  threads <- function() length(list.files("/proc/self/task"))
  before <- threads()
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  outcome <- tryCatch(nem(effects, bootstrap = 1e6, effort = 100, threads = 2), interrupt = function(...) "stopped")
  expect_identical(outcome, "stopped")
  expect_length(support(threads = 2), 12 * 11)
  Sys.sleep(0.1)
  expect_lte(threads(), before)
})
