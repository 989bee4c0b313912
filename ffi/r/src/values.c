// From R's values to the library's, and back. The R code has already put them in these shapes.
#include <R_ext/Arith.h>
#include <langinfo.h>
#include <string.h>

#include "glue.h"

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t index = 0; index < Rf_xlength(names); index++) {
    if (!strcmp(CHAR(STRING_ELT(names, index)), name)) return VECTOR_ELT(list, index);
  }
  return R_NilValue;
}

// In the C locale R cannot translate bytes past ASCII, and would write <c3><a9>. They are taken for UTF-8.
static bool is_c_locale(void) {
  return !strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968") || !strcmp(nl_langinfo(CODESET), "US-ASCII");
}

// NA becomes null.
static const char *const *to_cells(SEXP texts) {
  const R_xlen_t length = XLENGTH(texts);
  const SEXP *strings = STRING_PTR_RO(texts);
  const char **pointers = (const char **)R_alloc(length + 1, sizeof *pointers);
  const bool keeps_bytes = is_c_locale();
  pointers[length] = NULL;
  for (R_xlen_t index = 0; index < length; index++) {
    if (strings[index] == NA_STRING) pointers[index] = NULL;
    else if (keeps_bytes && Rf_getCharCE(strings[index]) == CE_NATIVE) pointers[index] = CHAR(strings[index]);
    else pointers[index] = Rf_translateCharUTF8(strings[index]);
  }
  return pointers;
}

const char *const *to_texts(SEXP texts) {
  if (Rf_isNull(texts)) return NULL;
  const char *const *pointers = to_cells(texts);
  for (R_xlen_t index = 0, length = XLENGTH(texts); index < length; index++) {
    if (!pointers[index]) Rf_errorcall(R_NilValue, "a name is NA; leave that row out, or write \"NA\" if it is a gene");
  }
  return pointers;
}

const char *to_text(SEXP text) { return to_texts(text)[0]; }

ptb_matrix to_matrix(SEXP matrix) {
  SEXP names = Rf_getAttrib(matrix, R_DimNamesSymbol);
  return (ptb_matrix){
      .rows = Rf_nrows(matrix),
      .columns = Rf_ncols(matrix),
      .values = REAL(matrix),
      .row_names = to_texts(VECTOR_ELT(names, 0)),
      .column_names = to_texts(VECTOR_ELT(names, 1)),
  };
}

ptb_table to_table(SEXP table) {
  SEXP values = field(table, "columns");
  const R_xlen_t count = XLENGTH(values);
  const char *const *names = to_texts(Rf_getAttrib(values, R_NamesSymbol));
  ptb_column *columns = (ptb_column *)R_alloc(count + 1, sizeof *columns);
  const R_xlen_t rows = count ? XLENGTH(VECTOR_ELT(values, 0)) : 0;
  for (R_xlen_t index = 0; index < count; index++) {
    SEXP column = VECTOR_ELT(values, index);
    if (XLENGTH(column) != rows) Rf_errorcall(R_NilValue, "the column %s has another length", names[index]);
    const bool is_text = Rf_isString(column);
    columns[index] = (ptb_column){names[index], is_text ? to_cells(column) : NULL, is_text ? NULL : REAL(column)};
  }
  return (ptb_table){to_text(field(table, "name")), rows, count, columns};
}

ptb_counts to_counts(SEXP counts, SEXP samples) {
  ptb_table *sheet = Rf_isNull(samples) ? NULL : (ptb_table *)R_alloc(1, sizeof *sheet);
  if (sheet) *sheet = to_table(samples);
  SEXP path = field(counts, "path"), genes = field(counts, "genes"), cells = field(counts, "cells");
  if (!Rf_isNull(path)) return (ptb_counts){.path = to_text(path), .samples = sheet};
  return (ptb_counts){
      .gene_count = XLENGTH(genes),
      .cell_count = XLENGTH(cells),
      .starts = INTEGER(field(counts, "starts")),
      .rows = INTEGER(field(counts, "rows")),
      .values = REAL(field(counts, "values")),
      .genes = to_texts(genes),
      .cells = to_texts(cells),
      .samples = sheet,
  };
}

ptb_edges to_edges(SEXP edges) {
  SEXP genes = field(edges, "genes"), from = field(edges, "from"), weights = field(edges, "weights");
  const bool is_indexed = !Rf_isNull(from);
  return (ptb_edges){
      .format = is_indexed ? PTB_INDEX_PAIRS : PTB_NAME_PAIRS,
      .name = to_text(field(edges, "name")),
      .gene_count = XLENGTH(genes),
      .genes = to_texts(genes),
      .edge_count = is_indexed ? XLENGTH(from) : XLENGTH(genes) / 2,
      .from = is_indexed ? INTEGER(from) : NULL,
      .to = is_indexed ? INTEGER(field(edges, "to")) : NULL,
      .weights = Rf_isNull(weights) ? NULL : REAL(weights),
  };
}

// Rows with the same name share a pointer, so a small cache spares R from looking most of them up.
static void fill_text(SEXP texts, const ptb_value *value) {
  struct recent {
    const char *text;
    SEXP string;
  };
  const size_t slots = (value->length < 65536 ? value->length : 65536) + 1;
  struct recent *cache = (struct recent *)S_alloc(slots, sizeof *cache);
  for (size_t index = 0; index < value->length; index++) {
    const char *text = value->text[index];
    struct recent *slot = &cache[(uintptr_t)text % slots];
    if (slot->text != text) *slot = (struct recent){text, *text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING};
    SET_STRING_ELT(texts, index, slot->string);
  }
}

static void fill_list(SEXP list, const ptb_value *value) {
  SEXP names = PROTECT(Rf_allocVector(STRSXP, value->length));
  for (size_t index = 0; index < value->length; index++) {
    SET_VECTOR_ELT(list, index, from_value(&value->items[index]));
    SET_STRING_ELT(names, index, Rf_mkCharCE(value->items[index].name, CE_UTF8));
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  UNPROTECT(1);
}

static void make_data_frame(SEXP list, size_t rows) {
  // This is how R itself stores the row names 1 to n.
  SEXP numbers = PROTECT(Rf_allocVector(INTSXP, 2));
  INTEGER(numbers)[0] = NA_INTEGER;
  INTEGER(numbers)[1] = -(int)rows;
  Rf_setAttrib(list, R_RowNamesSymbol, numbers);
  Rf_setAttrib(list, R_ClassSymbol, PROTECT(Rf_mkString("data.frame")));
  UNPROTECT(2);
}

SEXP from_value(const ptb_value *value) {
  static const SEXPTYPE types[] = {
      [PTB_NONE] = NILSXP, [PTB_NUMBERS] = REALSXP, [PTB_FLAGS] = LGLSXP,
      [PTB_TEXT] = STRSXP, [PTB_LIST] = VECSXP,     [PTB_TABLE] = VECSXP,
  };
  SEXP out = PROTECT(Rf_allocVector(types[value->kind], value->length));
  for (size_t index = 0; value->numbers && index < value->length; index++) {
    const double number = value->numbers[index];
    if (value->kind == PTB_FLAGS) LOGICAL(out)[index] = ISNAN(number) ? NA_LOGICAL : number != 0;
    else REAL(out)[index] = ISNAN(number) ? NA_REAL : number;
  }
  if (value->text) fill_text(out, value);
  if (value->items) fill_list(out, value);
  if (value->kind == PTB_TABLE) make_data_frame(out, value->items[0].length);
  UNPROTECT(1);
  return out;
}
