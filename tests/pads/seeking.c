/* Rows beside real media, with seeks, pauses and stops at seeded moments. */
#include "support/numbered.h"

#define N_FRAMES 50 /* ten a second */
#define N_SECONDS 5
#define N_RUNS 6
#define N_STEPS 12
#define OLD_TEXT "old\n"

#define FILM " filesrc location=drive.mkv ! decodebin ! "
#define LOG " rowfilesrc location=gps.csv ! "
#define JOIN " mergejoin name=j left-asof=pts right-asof=t how=left select=pts,speed ! "
#define FILE_SINK " rowfilesink name=out location=frames.csv "
#define FRAMES " rowtimedec name=frames ! "
#define CUES " rowtimeenc name=cues time=t template=\"{speed} km/h\" ! o.text_sink "
#define PLAYER " textoverlay name=o ! fakesink "

#ifdef __SANITIZE_ADDRESS__
const char *__lsan_default_suppressions (void);

/* textoverlay has it load its configuration, which it never frees. */
__attribute__ ((visibility ("default"))) const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig.so\n";
}
#endif

typedef struct {
  const char *name;
  const char *line;
} Case;

static const Case cases[] = {
  { "frames", JOIN FILE_SINK FILM FRAMES "j.left" LOG "j.right" },
  { "overlay", FILM PLAYER LOG CUES },
  { "frames-beside-player",
      JOIN "queue !" FILE_SINK FILM "tee name=t ! queue ! fakesink t. ! queue !" FRAMES
           "queue ! j.left filesrc location=gps.csv ! queue ! csvdec ! queue ! j.right" },
  { "one-log-for-both",
      JOIN FILE_SINK FILM "tee name=t ! queue !" PLAYER "t. ! queue !" FRAMES "j.left" LOG
                          "tee name=u ! queue ! j.right u. ! queue !" CUES },
};

/* Of one pipeline. Streaming threads use it too. */
typedef struct {
  GstElement *pipeline;
  GRand *dice;
  gboolean has_frames, has_cues;
  GMutex lock;
  guint32 last_seek; /* lock; until its flush, the frames' EOS is dropped */
  gboolean may_end;  /* lock */
  GString *cues;     /* lock; since the last flush */
} Run;

static void
make_inputs (void)
{
  g_assert_true (test_launch (NULL,
      "videotestsrc num-buffers=%d ! video/x-raw,format=I420,width=16,height=16,framerate=10/1"
      " ! jpegenc ! matroskamux ! filesink location=drive.mkv",
      N_FRAMES));
  test_write_file ("gps.csv", "t,speed\n0,50\n1,51\n2,52\n3,53\n4,54\n");
}

static GstPadProbeReturn
hold_end (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  run->may_end |= GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP &&
      gst_event_get_seqnum (info->data) == run->last_seek;
  return GST_EVENT_TYPE (info->data) == GST_EVENT_EOS && !run->may_end
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_cue (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Run *run = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);
  char text[16] = "";

  if (GST_IS_BUFFER (info->data)) {
    gst_buffer_extract (info->data, 0, text, sizeof text - 1);
    g_string_append_printf (run->cues, "%u %s\n",
        (guint) (GST_BUFFER_PTS (info->data) / (GST_SECOND / 10)), text);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_STOP) {
    g_string_truncate (run->cues, 0);
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
watch (Run *run, const char *name, const char *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (run->pipeline), name);
  g_autoptr (GstPad) pad =
      element != NULL ? gst_element_get_static_pad (element, pad_name) : NULL;

  return pad != NULL &&
      gst_pad_add_probe (
          pad, type | GST_PAD_PROBE_TYPE_EVENT_FLUSH, callback, run, NULL) != 0;
}

static void
preroll (const Run *run)
{
  gst_element_set_state (run->pipeline, GST_STATE_PAUSED);
  g_assert_cmpint (gst_element_get_state (run->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
      ==, GST_STATE_CHANGE_SUCCESS);
}

static void
start_run (Run *run, const char *line, guint seed, gboolean allows_partial)
{
  run->pipeline = test_parse ("%s", line);
  run->dice = g_rand_new_with_seed (seed);
  run->cues = g_string_new (NULL);
  run->has_frames =
      watch (run, "frames", "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_end);
  run->has_cues = watch (run, "cues", "src", GST_PAD_PROBE_TYPE_BUFFER, note_cue);
  if (run->has_frames)
    g_object_set (test_get (run->pipeline, "out"), "allow-partial", allows_partial, NULL);
  test_write_file ("frames.csv", OLD_TEXT);
  preroll (run);
}

static void
clear_run (Run *run)
{
  test_pipeline_free (run->pipeline);
  g_rand_free (run->dice);
  g_string_free (run->cues, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, clear_run)

static void
seek (Run *run, guint frame, gboolean is_last)
{
  GstEvent *event = gst_event_new_seek (1, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
      frame * GST_SECOND / 10, GST_SEEK_TYPE_NONE, -1);

  g_mutex_lock (&run->lock);
  if (is_last)
    run->last_seek = gst_event_get_seqnum (event);
  g_mutex_unlock (&run->lock);
  g_assert_true (gst_element_send_event (run->pipeline, event));
}

/* Seeks go to the frames before @n_frames. */
static void
meddle (Run *run, int n_frames)
{
  for (guint step = 0; step < N_STEPS; step++) {
    int choice = g_rand_int_range (run->dice, 0, 12);

    g_usleep (g_rand_int_range (run->dice, 0, 1 << g_rand_int_range (run->dice, 0, 12)));
    if (choice < 6) {
      seek (run, g_rand_int_range (run->dice, 0, n_frames), FALSE);
    } else if (choice < 11) {
      gst_element_set_state (
          run->pipeline, choice < 10 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    } else {
      gst_element_query_position (run->pipeline, GST_FORMAT_TIME, NULL);
      gst_element_query_position (run->pipeline, GST_FORMAT_PERCENT, NULL);
    }
  }
  test_assert_no_error_posted (run->pipeline);
}

static void
assert_frames (guint first)
{
  g_autoptr (GString) text = g_string_new ("pts,speed\n");

  for (guint frame = first; frame < N_FRAMES; frame++)
    if (frame % 10 == 0)
      g_string_append_printf (text, "%u,5%u\n", frame / 10, frame / 10);
    else
      g_string_append_printf (text, "%u.%u,5%u\n", frame / 10, frame % 10, frame / 10);
  test_assert_file ("frames.csv", text->str);
}

static void
assert_cues (Run *run, guint first)
{
  g_autoptr (GString) text = g_string_new (NULL);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  for (guint second = first / 10; second < N_SECONDS; second++)
    g_string_append_printf (text, "%u 5%u km/h\n", MAX (first, second * 10), second);
  g_assert_cmpstr (run->cues->str, ==, text->str);
}

/* Plays from @frame to the end. The seek is made while paused, since textoverlay sends it
 * to the video first, which might else be over before the text has had it. */
static void
play_from (Run *run, guint frame, GError **error)
{
  preroll (run);
  test_assert_no_error_posted (run->pipeline);
  seek (run, frame, TRUE);
  preroll (run);
  test_play (run->pipeline, error);
}

/* Whatever came before, the result is that of the last seek. */
static void
test_last_seek (gconstpointer line)
{
  make_inputs ();
  for (guint seed = 0; seed < N_RUNS; seed++) {
    const guint first = seed % 3 == 0 ? 0 : 7 * seed;
    const gboolean allows_partial = seed % 3 == 1;
    g_autoptr (GError) error = NULL;
    g_auto (Run) run = { 0 };

    start_run (&run, line, seed, allows_partial);
    meddle (&run, N_FRAMES);
    play_from (&run, first, &error);
    if (run.has_frames && first > 0 && !allows_partial) {
      test_assert_error (error, INCOMPLETE, "a seek has left out part");
      test_assert_file ("frames.csv", OLD_TEXT);
      continue;
    }
    g_assert_no_error (error);
    if (run.has_frames)
      assert_frames (first);
    if (run.has_cues)
      assert_cues (&run, first);
  }
}

/* Here the file may be committed at any moment, and the player has to go on. */
static void
test_seeks_around_commit (gconstpointer line)
{
  make_inputs ();
  for (guint seed = 0; seed < N_RUNS; seed++) {
    g_autoptr (GError) error = NULL;
    g_auto (Run) run = { .may_end = TRUE };

    start_run (&run, line, 100 + seed, FALSE);
    meddle (&run, 1);
    play_from (&run, 0, &error);
    g_assert_no_error (error);
    if (run.has_frames)
      assert_frames (0);
    if (run.has_cues)
      assert_cues (&run, 0);
  }
}

static void
test_stops (gconstpointer line)
{
  make_inputs ();
  for (guint seed = 0; seed < N_RUNS; seed++) {
    g_auto (Run) run = { 0 };

    start_run (&run, line, 200 + seed, TRUE);
    meddle (&run, N_FRAMES);
    gst_element_set_state (run.pipeline, GST_STATE_READY);
    test_assert_file ("frames.csv", OLD_TEXT);
  }
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    GTestDataFunc function;
  } groups[] = { { "last-seek", test_last_seek },
    { "around-commit", test_seeks_around_commit }, { "stops", test_stops } };

  test_pipelines_init (&argc, &argv);
  for (guint group = 0; group < G_N_ELEMENTS (groups); group++)
    for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
      g_autofree char *path =
          g_strjoin ("/", "/seeking", groups[group].name, cases[i].name, NULL);

      test_add (path, cases[i].line, groups[group].function);
    }
  return g_test_run ();
}
