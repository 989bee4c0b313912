# Options, on their way to the library, which holds their defaults and checks their values.

settings <- function(...) {
  options <- Filter(Negate(is.null), list(...))
  if (length(options) > sum(nzchar(names(options)))) refuse("options must be given by name")
  Map(setting, options, names(options))
}

setting <- function(value, name) {
  is_plain <- is.numeric(value) || is.logical(value) || is.character(value)
  if (!is_plain || length(value) != 1 || is.na(value)) refuse(name, " must be one number, text, TRUE or FALSE")
  if (name %in% c("seed", "threads")) as_count(value, name)
  if (name %in% c("protein_info", "guides", "samples")) as_path(value) else value
}

# The options that say how tables are read, and the others.
table_settings <- function(...) settings(...)[is_table_option(names(settings(...)))]
model_settings <- function(...) settings(...)[!is_table_option(names(settings(...)))]

is_table_option <- function(names) {
  of_tables <- c("separator", "header", "sheet", "transpose", "samples", "replicates")
  of_formats <- c("min_score", "protein_info", "taxon", "systematic_names", "gene_set")
  names %in% c(of_tables, of_formats) | grepl("_column$", names)
}

# Without a seed of the caller's, one comes from R's generator, so that set.seed() makes results repeat.
draw <- function(seed) {
  if (is.null(seed)) sample.int(.Machine$integer.max, 1) else seed
}

as_count <- function(value, name) {
  is_count <- is.numeric(value) && length(value) == 1 && isTRUE(value >= 0 && value <= 2^53 && value %% 1 == 0)
  if (!is_count) refuse(name, " must be one whole number, and not negative")
  value
}

is_paths <- function(x) is.character(x) && is.null(dim(x))
is_path <- function(x) is_paths(x) && length(x) == 1

as_path <- function(path) {
  if (!is.character(path) || length(path) != 1) refuse("a path must be one string")
  expand(path)
}

# path.expand() would mangle a name that the locale cannot hold.
expand <- function(paths) {
  is_home <- startsWith(paths, "~") %in% TRUE
  replace(paths, is_home, path.expand(paths[is_home]))
}

refuse <- function(...) stop(..., call. = FALSE)
