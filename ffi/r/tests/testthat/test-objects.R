experiment <- function() {
  set.seed(1)
  cells <- data.frame(target = rep(c("none", "g1"), each = 100), row.names = paste0("cell", 1:200))
  rates <- matrix(2, 50, 200, dimnames = list(paste0("g", 1:50), rownames(cells)))
  rates[1:5, cells$target == "g1"] <- 0.5
  counts <- replace(rates, TRUE, rpois(length(rates), rates))
  list(counts = counts, cells = cells, effects = contrast(counts, cells, control = "none")$effects)
}

test_that("Bioconductor's experiments give what their counts do", {
  skip_if_not_installed("SingleCellExperiment")
  made <- experiment()
  assays <- list(logcounts = log1p(made$counts), counts = Matrix::Matrix(made$counts, sparse = TRUE))
  cells <- SingleCellExperiment::SingleCellExperiment(assays, colData = made$cells)
  expect_equal(contrast(cells, control = "none")$effects, made$effects)
  expect_equal(nem(cells, control = "none")$groups$gene, "g1")
  bulk <- SummarizedExperiment::SummarizedExperiment(made$counts, colData = made$cells)
  expect_equal(contrast(bulk, control = "none")$effects, made$effects)
})

test_that("a Seurat object gives what its counts do", {
  skip_if_not_installed("SeuratObject")
  made <- experiment()
  cells <- SeuratObject::CreateSeuratObject(Matrix::Matrix(made$counts, sparse = TRUE), meta.data = made$cells)
  expect_equal(contrast(cells, perturbation_column = "target", control = "none")$effects, made$effects)
})

test_that("limma's decisions are calls, in either direction", {
  skip_if_not_installed("limma")
  calls <- simulate_hierarchy(effects = 150, replicates = 1, seed = 1)$effects
  decided <- methods::new(methods::getClass("TestResults", where = asNamespace("limma")), calls * c(1, -1))
  expect_equal(nem(decided, seed = 1)$relations, nem(calls, seed = 1)$relations)
})

test_that("a path serves wherever a table does, and a factor wherever names do", {
  saved <- function(table, path = tempfile(fileext = ".csv")) {
    utils::write.csv(table, path, row.names = FALSE)
    path
  }
  screen <- simulate_screen(genes = 200, labelled = 0.3, seed = 1)
  network <- screen$networks[[1]]
  hits <- screen$labels$gene[screen$labels$label == 1]
  ranked <- prioritise(saved(network), saved(data.frame(gene = hits)), saved(screen$phenotypes))$ranking
  expect_equal(ranked$score, prioritise(network, factor(hits), screen$phenotypes)$ranking$score)
  expect_equal(thin(saved(network), 2), thin(network, 2))

  made <- simulate_hierarchy(seed = 1)
  expect_equal(hierarchy(saved(made$truth))$groups, hierarchy(made$truth)$groups)
  expect_equal(score(made$effects, saved(made$truth))$relations, nrow(made$truth))
  expect_error(nem(made$effects, bootstrap = 1.5), "expected a whole number")
})

test_that("names and paths survive the C locale", {
  old <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", old))
  Sys.setlocale("LC_CTYPE", "C")
  name <- rawToChar(as.raw(c(0x49, 0xce, 0xba, 0x42)))
  path <- paste0(tempfile(), name)
  writeLines(c("upstream\tdownstream", paste0(name, "\trel")), path, useBytes = TRUE)
  for (graph in list(path, data.frame(upstream = name, downstream = "rel"))) {
    expect_equal(charToRaw(hierarchy(graph)$relations$upstream), charToRaw(name))
  }
})
