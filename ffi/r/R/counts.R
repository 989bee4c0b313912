# From counts to effects.

contrast <- function(counts, samples = NULL, ..., threads = NULL) {
  as_result(call_with_counts(C_contrast, counts, samples, settings(..., threads = threads)), "contrast")
}

is_experiment <- function(x) inherits(x, c("SummarizedExperiment", "Seurat"))

# An experiment brings its own sample sheet.
call_with_counts <- function(entry, counts, samples, options) {
  if (is_experiment(counts)) {
    parts <- (if (inherits(counts, "Seurat")) parts_of_seurat else parts_of_bioconductor)(counts, options)
    counts <- parts$counts
    if (is.null(samples)) samples <- Filter(function(column) is.atomic(column) && NCOL(column) == 1, parts$samples)
  }
  if (is_path(samples)) options$samples <- as_path(samples)
  .Call(entry, as_counts(counts), if (!is.null(samples) && !is_path(samples)) as_table(samples, "samples"), options)
}

parts_of_bioconductor <- function(x, options) {
  layer <- c(options$layer, intersect("counts", SummarizedExperiment::assayNames(x)))[1]
  list(
    counts = SummarizedExperiment::assay(x, if (length(layer) == 0 || is.na(layer)) 1 else layer),
    samples = as.data.frame(SummarizedExperiment::colData(x), optional = TRUE)
  )
}

parts_of_seurat <- function(x, options) {
  assay <- c(options$modality, intersect("RNA", SeuratObject::Assays(x)), SeuratObject::DefaultAssay(x))[1]
  # Seurat 5 calls a slot a layer.
  layer <- list(c(options$layer, "counts")[1])
  names(layer) <- if (utils::packageVersion("SeuratObject") >= "5") "layer" else "slot"
  list(counts = do.call(SeuratObject::GetAssayData, c(list(x[[assay]]), layer)), samples = x[[]])
}

# A path, or the compressed columns of a matrix of genes by cells. A dgCMatrix is not copied.
as_counts <- function(counts) {
  if (is_paths(counts)) return(list(path = as_path(counts)))
  if (length(dim(counts)) != 2) refuse("counts must be a path, or a matrix of genes by cells")
  if (is.data.frame(counts)) counts <- as_matrix(tidy(counts, "counts", "profiles", list()))
  if (is.null(rownames(counts)) || is.null(colnames(counts))) refuse("counts need the names of their genes and cells")
  if (inherits(counts, "DelayedArray")) counts <- methods::as(counts, "dgCMatrix")
  if (inherits(counts, "Matrix")) {
    sparse <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), counts)
    parts <- list(starts = sparse@p, rows = sparse@i, values = sparse@x)
  } else {
    is_entry <- counts != 0 | is.na(counts)
    starts <- as.integer(c(0, cumsum(colSums(is_entry))))
    parts <- list(starts = starts, rows = row(counts)[is_entry] - 1L, values = as.double(counts[is_entry]))
  }
  c(parts, list(genes = rownames(counts), cells = colnames(counts)))
}
