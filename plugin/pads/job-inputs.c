/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/job-inputs.h"

#include <sys/stat.h>

#include "formats/xlsx/sheet-name.h"
#include "pads/job-private.h"

/* Thousands of inputs have mostly the same facts, and so share their strings. */
typedef struct {
  const char *name; /* interned */
  char *text;       /* a GRefString */
} Fact;

struct _GstRowInput {
  Fact *facts; /* jobs lock */
  guint n_facts;
};

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

static void
clear_facts (GstRowInput *self)
{
  while (self->n_facts > 0)
    g_ref_string_release (self->facts[--self->n_facts].text);
}

static void
free_input (gpointer input)
{
  clear_facts (input);
  g_free (((GstRowInput *) input)->facts);
  g_free (input);
}

static Fact *
find_locked (const GstRowInput *self, const char *name)
{
  for (guint i = 0; i < self->n_facts; i++)
    if (g_str_equal (self->facts[i].name, name))
      return &self->facts[i];
  return NULL;
}

static void
set_locked (GstRowInput *self, const char *name, const char *text)
{
  Fact *fact = find_locked (self, name);

  if (fact != NULL) {
    g_ref_string_release (fact->text);
  } else {
    self->facts = g_renew (Fact, self->facts, ++self->n_facts);
    fact = &self->facts[self->n_facts - 1];
  }
  *fact = (Fact){ g_intern_string (name), g_ref_string_new_intern (text) };
}

/* In the order of their names, so that no error depends on which was opened first. */
GTree *
gst_row_job_inputs_new (void)
{
  return g_tree_new_full (compare_keys, NULL, g_free, free_input);
}

static char *
make_key (gconstpointer reader, const char *name, guint number)
{
  return g_strdup_printf ("%s\n%p %u", name, reader, number);
}

GstRowInput *
gst_row_job_get_input (
    GstRowJob *self, gconstpointer reader, const char *name, guint number)
{
  g_autofree char *key = make_key (reader, name, number);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  return g_tree_lookup (self->inputs, key);
}

GstRowInput *
gst_row_job_add_input (
    GstRowJob *self, gconstpointer reader, const char *name, guint number)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  g_autofree char *key = make_key (reader, name, number);
  GstRowInput *input = g_tree_lookup (self->inputs, key);

  if (input == NULL) {
    input = g_new0 (GstRowInput, 1);
    g_tree_insert (self->inputs, g_steal_pointer (&key), input);
  }
  clear_facts (input);
  set_locked (input, GST_ROW_FACT_NAME, name);
  return input;
}

void
gst_row_input_set (GstRowInput *self, const char *fact, const char *text)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (valid != NULL)
    set_locked (self, fact, valid);
}

static const char *
get_locked (const GstRowInput *self, const char *fact)
{
  const Fact *found = find_locked (self, fact);

  return found != NULL ? found->text : NULL;
}

char *
gst_row_input_dup (GstRowInput *self, const char *fact)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  return g_strdup (get_locked (self, fact));
}

guint
gst_row_job_count_inputs (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  return g_tree_nnodes (self->inputs);
}

/* Both are looked up now: the file that an earlier pipeline read may have been replaced
 * since. */
static gboolean
is_file_locked (const GstRowInput *self, const char *path)
{
  const char *uri = get_locked (self, GST_ROW_FACT_FILE);
  g_autofree char *own = uri != NULL ? g_filename_from_uri (uri, NULL, NULL) : NULL;
  struct stat one, other;

  return own != NULL && path != NULL && stat (own, &one) == 0 &&
      stat (path, &other) == 0 && one.st_dev == other.st_dev &&
      one.st_ino == other.st_ino;
}

/* An output that names a sheet leaves the others as they are. */
static gboolean
is_replaced_file_locked (const GstRowInput *self, const GstRowTarget *target)
{
  const char *own = get_locked (self, GST_ROW_FACT_SHEET), *sheet = NULL;
  g_autofree char *path =
      target->path != NULL ? gst_row_sheet_split_output (target->path, &sheet) : NULL;

  return is_file_locked (self, path) &&
      (sheet == NULL || own == NULL || g_str_equal (own, sheet));
}

static gboolean
is_table_locked (const GstRowInput *self, const char *table)
{
  const char *own = get_locked (self, GST_ROW_FACT_TABLE);

  return own != NULL && table != NULL && g_pattern_match_simple (own, table);
}

GstRowInput *
gst_row_job_find_input (GstRowJob *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  for (GTreeNode *node = g_tree_node_first (self->inputs); node != NULL;
       node = g_tree_node_next (node)) {
    if (is_file_locked (g_tree_node_value (node), path))
      return g_tree_node_value (node);
  }
  return NULL;
}

GVariant *
gst_row_job_list_inputs (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("aa(ss)"));
  for (GTreeNode *node = g_tree_node_first (self->inputs); node != NULL;
       node = g_tree_node_next (node)) {
    const GstRowInput *input = g_tree_node_value (node);

    g_variant_builder_open (&list, G_VARIANT_TYPE ("a(ss)"));
    for (guint i = 0; i < input->n_facts; i++)
      g_variant_builder_add (&list, "(ss)", input->facts[i].name, input->facts[i].text);
    g_variant_builder_close (&list);
  }
  return g_variant_builder_end (&list);
}

/* What may be replaced */

typedef gboolean Rule (
    const GstRowInput *input, const GstRowTarget *target, GError **error);

static gboolean
guards_rows_locked (const GstRowInput *input, const GstRowTarget *target)
{
  return !target->may_be_empty && get_locked (input, GST_ROW_FACT_MAY_BE_EMPTY) == NULL;
}

static gboolean
check_header_locked (const GstRowInput *input, const GstRowTarget *target, GError **error)
{
  return !guards_rows_locked (input, target) ||
      get_locked (input, GST_ROW_FACT_LACKS_HEADER) == NULL ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} is empty, so %s is not replaced.\n"
          "If it may be empty, read it with {allow-empty=true}.",
          get_locked (input, GST_ROW_FACT_NAME), target->replaced);
}

static gboolean
check_rows_locked (const GstRowInput *input, const GstRowTarget *target, GError **error)
{
  /* An input without rows loses none by being replaced itself. */
  return !target->lacks_rows || !guards_rows_locked (input, target) ||
      get_locked (input, GST_ROW_FACT_LACKS_ROWS) == NULL ||
      is_replaced_file_locked (input, target) ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} has no rows, so %s is not replaced by an empty result.\n"
          "If that is meant, set {allow-empty=true}.",
          get_locked (input, GST_ROW_FACT_NAME), target->replaced);
}

static gboolean
check_in_place_locked (
    const GstRowInput *input, const GstRowTarget *target, GError **error)
{
  return !target->lacks_rows || !guards_rows_locked (input, target) ||
      get_locked (input, GST_ROW_FACT_LACKS_ROWS) != NULL ||
      !(is_replaced_file_locked (input, target) ||
          is_table_locked (input, target->table)) ||
      gst_row_fail (error, INCOMPLETE,
          "the result has no rows, so %s is not replaced.\n"
          "To empty it, set {allow-empty=true}.",
          target->replaced);
}

/* The fact is what the JSON parser notes. */
static gboolean
check_json_part_locked (
    const GstRowInput *input, const GstRowTarget *target, GError **error)
{
  return g_strcmp0 (get_locked (input, "json"), "part") != 0 ||
      !is_file_locked (input, target->path) ||
      gst_row_fail (error, SETTINGS,
          "the output would replace all of %s, not only the list that is read.\n"
          "Write to another file.",
          target->replaced);
}

static gboolean
check_stacked_locked (
    const GstRowInput *input, const GstRowTarget *target, GError **error)
{
  return target->may_be_stacked || get_locked (input, GST_ROW_FACT_IS_STACKED) == NULL ||
      !is_replaced_file_locked (input, target) ||
      gst_row_fail (error, SETTINGS,
          "%s is both the output and one of the inputs that are concatenated, so each run "
          "would add the others again.\n"
          "Write to another file, or set {if-exists=replace} if that is meant.",
          target->replaced);
}

gboolean
gst_row_job_check_replacing (GstRowJob *self, const GstRowTarget *target, GError **error)
{
  static Rule *const rules[] = { check_header_locked, check_rows_locked,
    check_in_place_locked, check_json_part_locked, check_stacked_locked };
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  for (guint i = 0; target->replaced != NULL && i < G_N_ELEMENTS (rules); i++) {
    for (GTreeNode *node = g_tree_node_first (self->inputs); node != NULL;
         node = g_tree_node_next (node)) {
      if (!rules[i](g_tree_node_value (node), target, error))
        return FALSE;
    }
  }
  return TRUE;
}
