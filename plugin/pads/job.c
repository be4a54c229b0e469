/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/job.h"

#include <sys/stat.h>

#include "io/descriptor.h"
#include "pads/message.h"

#define DATA_KEY "gst-row-job"

#define LISTENER_POLLS 400
#define LISTENER_POLL_MILLISECONDS 5

typedef struct {
  gpointer user;
  dev_t device;
  ino_t inode;
  gboolean is_whole; /* made by gst_row_job_claim_whole() */
  char *input;       /* NULL for an output */
} Claim;

struct _GstRowJob {
  guint n_members; /* jobs_lock */
  GstObject *top;
  GstBus *bus;
  gulong error_handler, preroll_handler;
  GError *error;           /* jobs_lock */
  char *empty_input;       /* jobs_lock */
  GArray *claims;          /* jobs_lock */
  GHashTable *tallies;     /* jobs_lock; from a fact to the set of its witnesses */
  GstEvent *seek;          /* jobs_lock */
  GstEvent *repeated_seek; /* jobs_lock */
  gint allows_partial;     /* atomic */

  GMutex commit_lock; /* taken before jobs_lock */
  GPtrArray *targets; /* commit_lock */
  guint n_unwritten;  /* commit_lock */
  guint n_replaced;   /* commit_lock; of those, the ones that are yet to be added again */
  gboolean was_halted;               /* commit_lock; a target left early */
  gboolean (*gate) (GError **error); /* commit_lock */
};

static GMutex jobs_lock;

static _Thread_local struct {
  GstObject *top;
  GQueue *messages;
} held;

GstObject *
gst_row_find_top (GstElement *element)
{
  GstObject *top = gst_object_ref (element), *parent;

  while ((parent = gst_object_get_parent (top)) != NULL) {
    gst_object_unref (top);
    top = parent;
  }
  return top;
}

/* Keeps the run's first error. Returns TRUE if @error repeats that error. */
static gboolean
note_error (GstObject *top, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  GstRowJob *self = g_object_get_data (G_OBJECT (top), DATA_KEY);

  if (self == NULL)
    return FALSE;
  if (self->error != NULL)
    return g_str_equal (self->error->message, error->message);
  self->error = g_error_copy (error);
  return FALSE;
}

static void
on_error_message (GstBus *bus, GstMessage *message, gpointer top)
{
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  if (GST_MESSAGE_SRC (message) != NULL &&
      gst_object_has_as_ancestor (GST_MESSAGE_SRC (message), top))
    note_error (top, error);
}

/* A bin posts EOS only if the last state that it has finished announcing is playing.
 * Where decodebin ends the preroll and no sink does, the application can have it playing
 * before that thread has finished announcing the paused state. So it is announced again.
 */
static void
on_async_done (GstBus *bus, GstMessage *message, gpointer top)
{
  gboolean is_playing;

  if (GST_MESSAGE_SRC (message) != top)
    return;
  GST_OBJECT_LOCK (top);
  is_playing = GST_STATE (top) == GST_STATE_PLAYING &&
      GST_STATE_PENDING (top) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK (top);
  if (is_playing)
    gst_element_post_message (top,
        gst_message_new_state_changed (
            top, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_VOID_PENDING));
}

static void
clear_claim (gpointer claim)
{
  g_free (((Claim *) claim)->input);
}

static GstRowJob *
start_locked (GstObject *top, GstBus *bus)
{
  GstRowJob *self = g_new0 (GstRowJob, 1);

  self->top = gst_object_ref (top);
  self->targets = g_ptr_array_new ();
  self->claims = g_array_new (FALSE, FALSE, sizeof (Claim));
  g_array_set_clear_func (self->claims, clear_claim);
  self->tallies = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  g_mutex_init (&self->commit_lock);
  if (bus != NULL) {
    self->bus = gst_object_ref (bus);
    gst_bus_enable_sync_message_emission (bus);
    self->preroll_handler = g_signal_connect (
        bus, "sync-message::async-done", G_CALLBACK (on_async_done), top);
    self->error_handler =
        g_signal_connect (bus, "sync-message::error", G_CALLBACK (on_error_message), top);
  }
  g_object_set_data (G_OBJECT (top), DATA_KEY, self);
  return self;
}

GstRowJob *
gst_row_job_enter (GstElement *element)
{
  g_autoptr (GstObject) top = gst_row_find_top (element);
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (top));
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  GstRowJob *self = g_object_get_data (G_OBJECT (top), DATA_KEY);

  if (self == NULL)
    self = start_locked (top, bus);
  self->n_members++;
  return self;
}

void
gst_row_job_leave (GstRowJob *self)
{
  gboolean is_last;

  g_mutex_lock (&jobs_lock);
  is_last = --self->n_members == 0;
  if (is_last)
    g_object_set_data (G_OBJECT (self->top), DATA_KEY, NULL);
  g_mutex_unlock (&jobs_lock);
  if (!is_last)
    return;

  if (self->bus != NULL) {
    g_signal_handler_disconnect (self->bus, self->error_handler);
    g_signal_handler_disconnect (self->bus, self->preroll_handler);
    gst_bus_disable_sync_message_emission (self->bus);
    gst_object_unref (self->bus);
  }
  gst_object_unref (self->top);
  g_clear_error (&self->error);
  g_free (self->empty_input);
  gst_clear_event (&self->seek);
  gst_clear_event (&self->repeated_seek);
  g_array_unref (self->claims);
  g_hash_table_unref (self->tallies);
  g_ptr_array_unref (self->targets);
  g_mutex_clear (&self->commit_lock);
  g_free (self);
}

GError *
gst_row_job_dup_error (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return self->error != NULL ? g_error_copy (self->error) : NULL;
}

void
gst_row_job_note_empty_input (GstRowJob *self, const char *name)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  if (self->empty_input == NULL)
    self->empty_input = g_strdup (name);
}

char *
gst_row_job_dup_empty_input (GstRowJob *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return g_strdup (self->empty_input);
}

static gboolean
fail_on_claim (gboolean is_whole, const char *input, GError **error)
{
  if (is_whole)
    return gst_row_fail (error, SETTINGS,
        "the output would replace all of {input:%s}, not only the sheet or member that is read.\n"
        "Write to another file.",
        input);
  return gst_row_fail (error, SETTINGS,
      "{input:%s} is both an input and where the output is redirected.\n"
      "Name it as the output instead, which replaces it once all is read.",
      input);
}

static gboolean
add_claim (GstRowJob *self, gpointer user, const struct stat *status, gboolean is_whole,
    const char *input, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  if (!S_ISREG (status->st_mode))
    return TRUE;
  for (guint i = 0; i < self->claims->len; i++) {
    const Claim *other = &g_array_index (self->claims, Claim, i);

    if (other->device == status->st_dev && other->inode == status->st_ino &&
        other->is_whole == is_whole && (other->input == NULL) != (input == NULL))
      return fail_on_claim (is_whole, input != NULL ? input : other->input, error);
  }
  g_array_append_vals (self->claims,
      &(Claim){ user, status->st_dev, status->st_ino, is_whole, g_strdup (input) }, 1);
  return TRUE;
}

gboolean
gst_row_job_claim_file (
    GstRowJob *self, gpointer user, int fd, const char *input, GError **error)
{
  struct stat status;

  return fstat (fd, &status) != 0 || add_claim (self, user, &status, FALSE, input, error);
}

gboolean
gst_row_job_claim_whole (
    GstRowJob *self, gpointer user, const char *path, const char *input, GError **error)
{
  struct stat status;

  return stat (path, &status) != 0 || add_claim (self, user, &status, TRUE, input, error);
}

void
gst_row_job_release_files (GstRowJob *self, gpointer user)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  for (guint i = self->claims->len; i > 0; i--)
    if (g_array_index (self->claims, Claim, i - 1).user == user)
      g_array_remove_index_fast (self->claims, i - 1);
}

guint
gst_row_job_tally (GstRowJob *self, const char *fact, gconstpointer witness)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  GHashTable *witnesses = g_hash_table_lookup (self->tallies, fact);

  if (witnesses == NULL) {
    witnesses = g_hash_table_new (NULL, NULL);
    g_hash_table_insert (self->tallies, g_strdup (fact), witnesses);
  }
  g_hash_table_add (witnesses, (gpointer) witness);
  return g_hash_table_size (witnesses);
}

void
gst_row_job_allow_partial (GstRowJob *self)
{
  g_atomic_int_set (&self->allows_partial, TRUE);
}

gboolean
gst_row_job_allows_partial (GstRowJob *self)
{
  return g_atomic_int_get (&self->allows_partial);
}

static gboolean
has_seqnum (GstEvent *event, guint32 seqnum)
{
  return event != NULL && gst_event_get_seqnum (event) == seqnum;
}

void
gst_row_job_note_seek (GstRowJob *self, GstEvent *seek)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  if (!has_seqnum (self->seek, gst_event_get_seqnum (seek)))
    gst_clear_event (&self->repeated_seek);
  gst_event_replace (&self->seek, seek);
}

gboolean
gst_row_job_is_jump (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  GstSeekFlags flags = GST_SEEK_FLAG_FLUSH;

  if (has_seqnum (self->seek, seqnum))
    gst_event_parse_seek (self->seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  return !(flags & GST_SEEK_FLAG_FLUSH);
}

guint32
gst_row_job_repeat_seek (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);
  const guint32 next = gst_util_seqnum_next ();

  if (has_seqnum (self->seek, seqnum)) {
    gst_event_take (&self->repeated_seek, gst_event_copy (self->seek));
    gst_event_set_seqnum (self->repeated_seek, next);
  }
  return next;
}

gboolean
gst_row_job_is_same_seek (GstRowJob *self, guint32 seqnum, guint32 earlier)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return seqnum == earlier ||
      (has_seqnum (self->seek, seqnum) && has_seqnum (self->repeated_seek, earlier));
}

GstEvent *
gst_row_job_dup_repeated_seek (GstRowJob *self, guint32 seqnum)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return has_seqnum (self->repeated_seek, seqnum) ? gst_event_ref (self->repeated_seek)
                                                  : NULL;
}

void
gst_row_job_set_gate (GstRowJob *self, gboolean (*gate) (GError **error))
{
  g_mutex_lock (&self->commit_lock);
  self->gate = gate;
  g_mutex_unlock (&self->commit_lock);
}

void
gst_row_job_add_target (GstRowJob *self, GstRowTarget *target)
{
  g_mutex_lock (&self->commit_lock);
  g_ptr_array_add (self->targets, target);
  if (self->n_replaced > 0)
    self->n_replaced--;
  else
    self->n_unwritten++;
  g_mutex_unlock (&self->commit_lock);
}

void
gst_row_job_remove_target (GstRowJob *self, GstRowTarget *target, gboolean is_replaced)
{
  g_mutex_lock (&self->commit_lock);
  self->was_halted |= g_ptr_array_remove (self->targets, target) && !is_replaced;
  self->n_replaced += is_replaced;
  g_mutex_unlock (&self->commit_lock);
}

static gboolean
check_replacing (GstRowJob *self, const GstRowTarget *target, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&jobs_lock);

  return self->empty_input == NULL || target->replaced == NULL ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} is empty, so %s is not replaced.\n"
          "If it may be empty, read it with {allow-empty=true}.",
          self->empty_input, target->replaced);
}

static gboolean
prepare_all_locked (GstRowJob *self, GError **error)
{
  for (guint i = 0; i < self->targets->len; i++) {
    GstRowTarget *target = self->targets->pdata[i];

    if (!check_replacing (self, target, error) ||
        (target->prepare != NULL && !target->prepare (target, error)))
      return FALSE;
  }
  return self->gate == NULL || self->gate (error);
}

static int
compare_risks (gconstpointer a, gconstpointer b)
{
  return ((*(GstRowTarget *const *) a)->prepare != NULL) -
      ((*(GstRowTarget *const *) b)->prepare != NULL);
}

gboolean
gst_row_job_commit (GstRowJob *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->commit_lock);
  GError *failure = gst_row_job_dup_error (self);

  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (--self->n_unwritten > 0)
    return TRUE;
  if (self->was_halted)
    return gst_row_fail (
        error, INCOMPLETE, "another output was stopped, so none is kept.");

  if (!prepare_all_locked (self, error))
    return FALSE;

  g_ptr_array_sort (self->targets, compare_risks);
  while (self->targets->len > 0) {
    GstRowTarget *target = g_ptr_array_steal_index (self->targets, 0);

    if (!target->commit (target, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_row_job_hold_errors (GstRowJob *self, GQueue *messages)
{
  held.top = messages != NULL ? self->top : NULL;
  held.messages = messages;
}

static gboolean
is_unheard (GstRowJob *self)
{
  GstState target;

  GST_OBJECT_LOCK (self->top);
  target = GST_STATE_TARGET (self->top);
  GST_OBJECT_UNLOCK (self->top);
  return target == GST_STATE_PAUSED && self->bus != NULL &&
      gst_bus_have_pending (self->bus);
}

void
gst_row_job_await_listener (GstRowJob *self, GCancellable *cancellable)
{
  for (guint i = 0; i < LISTENER_POLLS && is_unheard (self); i++)
    if (!gst_row_descriptor_wait (-1, 0, LISTENER_POLL_MILLISECONDS, cancellable, NULL))
      break;
}

void
gst_row_post_error (GstElement *element, const GError *error)
{
  g_autoptr (GstObject) top = gst_row_find_top (element);
  GstMessage *message;

  if (note_error (top, error))
    return;
  message = gst_row_message_new (GST_MESSAGE_ERROR, element, error);
  if (top == held.top)
    g_queue_push_tail (held.messages, message);
  else
    gst_element_post_message (element, message);
}
