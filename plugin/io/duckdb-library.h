/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The little of DuckDB's C interface that is used, from version 1.4 on. The library is
 * opened at run time, since distributions have neither it nor its header. */
#pragma once

#include <gst/row/error.h>

typedef struct DuckCache DuckCache;
typedef struct DuckConfig DuckConfig;
typedef struct DuckDatabase DuckDatabase;
typedef struct DuckConnection DuckConnection;
typedef struct DuckStatement DuckStatement;
typedef struct DuckPending DuckPending;
typedef struct DuckChunk DuckChunk;
typedef struct DuckVector DuckVector;
typedef struct DuckType DuckType;
typedef struct DuckAppender DuckAppender;
typedef struct DuckError DuckError;

typedef enum {
  DUCK_SUCCESS,
  DUCK_ERROR,
} DuckState;

#define DUCK_TYPE_VARCHAR 17

typedef struct {
  guint64 counts[3];
  gpointer pointers[3];
} DuckResult;

typedef union {
  struct {
    guint32 size;
    char bytes[12];
  } inside; /* if it fits */
  struct {
    guint32 size;
    char prefix[4];
    const char *bytes;
  } outside;
} DuckString;

static inline const char *
gst_row_duckdb_get_bytes (const DuckString *string)
{
  return string->inside.size <= sizeof string->inside.bytes ? string->inside.bytes
                                                            : string->outside.bytes;
}

/* @validity has a bit a row, or is NULL if no row is null. */
static inline gboolean
gst_row_duckdb_is_null (const guint64 *validity, guint64 row)
{
  return validity != NULL && !(validity[row / 64] >> row % 64 & 1);
}

/* Each is called duckdb_<name> in the library. */
#define DUCK_FUNCTIONS(F) \
  F (DuckState, append_null, DuckAppender *) \
  F (DuckState, append_varchar_length, DuckAppender *, const char *, guint64) \
  F (DuckState, appender_create_query, DuckConnection *, const char *, guint64, \
      DuckType **, const char *, const char **, DuckAppender **) \
  F (DuckState, appender_destroy, DuckAppender **) \
  F (DuckState, appender_end_row, DuckAppender *) \
  F (DuckError *, appender_error_data, DuckAppender *) \
  F (DuckState, appender_flush, DuckAppender *) \
  F (void, close, DuckDatabase **) \
  F (DuckState, connect, DuckDatabase *, DuckConnection **) \
  F (DuckState, create_config, DuckConfig **) \
  F (DuckCache *, create_instance_cache, void) \
  F (DuckType *, create_logical_type, int) \
  F (guint64, data_chunk_get_column_count, DuckChunk *) \
  F (guint64, data_chunk_get_size, DuckChunk *) \
  F (DuckVector *, data_chunk_get_vector, DuckChunk *, guint64) \
  F (void, destroy_config, DuckConfig **) \
  F (void, destroy_data_chunk, DuckChunk **) \
  F (void, destroy_error_data, DuckError **) \
  F (void, destroy_logical_type, DuckType **) \
  F (void, destroy_pending, DuckPending **) \
  F (void, destroy_prepare, DuckStatement **) \
  F (void, destroy_result, DuckResult *) \
  F (void, disconnect, DuckConnection **) \
  F (const char *, error_data_message, DuckError *) \
  F (DuckState, execute_pending, DuckPending *, DuckResult *) \
  F (DuckChunk *, fetch_chunk, DuckResult) \
  F (void, free, void *) \
  F (DuckState, get_or_create_from_cache, DuckCache *, const char *, DuckDatabase **, \
      DuckConfig *, char **) \
  F (void, interrupt, DuckConnection *) \
  F (const char *, pending_error, DuckPending *) \
  F (DuckState, pending_prepared, DuckStatement *, DuckPending **) \
  F (DuckState, prepare, DuckConnection *, const char *, DuckStatement **) \
  F (const char *, prepare_error, DuckStatement *) \
  F (const char *, result_error, DuckResult *) \
  F (DuckState, set_config, DuckConfig *, const char *, const char *) \
  F (void *, vector_get_data, DuckVector *) \
  F (guint64 *, vector_get_validity, DuckVector *)

typedef struct {
#define DUCK_MEMBER(result, name, ...) result (*name) (__VA_ARGS__);
  DUCK_FUNCTIONS (DUCK_MEMBER)
#undef DUCK_MEMBER

  /* DuckDB means to remove it, and has no other way yet to give a result in parts. Where
   * it is gone, this is pending_prepared. */
  DuckState (*pending_prepared_streaming) (DuckStatement *, DuckPending **);

  /* A process must open each file only once: this hands out the one handle for a path. */
  DuckCache *cache;
} GstRowDuckdbLibrary;

/* It stays loaded. @code is for the error if it cannot be. */
const GstRowDuckdbLibrary *gst_row_duckdb_library_get (GstRowError code, GError **error);
