set.seed(1)
cells <- data.frame(target = rep(c("none", "top", "low"), each = 200), row.names = paste0("cell", 1:600))
rates <- matrix(2, 400, 600, dimnames = list(paste0("g", 1:400), rownames(cells)))
rates[1:30, cells$target != "none"] <- c(1, 4, 0.5)
rates[31:60, cells$target == "top"] <- c(4, 1, 5)
counts <- replace(rates, TRUE, rpois(length(rates), rates))

test_that("every form of the counts and their labels gives the same effects", {
  found <- contrast(counts, cells, control = "none", threads = 2)
  expect_equal(found$effects$log_fold_change[1:3], c(-1, 1, -2), tolerance = 0.15)
  expect_output(print(found), "600 cells or samples used, 200 of them controls")
  write.csv(counts, table <- tempfile())
  write.csv(cells, sheet <- tempfile())
  expect_equal(contrast(table, sheet, control = "none")$effects, found$effects, tolerance = 1e-3)
  expect_error(contrast(counts, cells, control = "NT"), "low \\(200\\), none \\(200\\), top")
  expect_error(contrast(log1p(counts), cells, control = "none"), "raw counts")
  skip_if_not_installed("Matrix")
  expect_identical(contrast(Matrix::Matrix(counts, sparse = TRUE), cells, control = "none")$effects, found$effects)
})

test_that("counts give a hierarchy in one call or two", {
  fit <- nem(counts = counts, samples = cells, control = "none", bootstrap = 3, threads = 2)
  for (relations in list(fit$relations, nem(contrast(counts, cells, control = "none"))$relations)) {
    expect_identical(paste(relations$upstream, relations$downstream), "top low")
  }
  expect_identical(c(fit$relations$support, fit$perturbations$responded), c(1, 1, 1))
})
