/* Keeps LeakSanitizer from counting what libraries allocate as they are loaded. GLib
 * drops its first table of quarks on purpose once that is full, as it is after a scan of
 * the plugins, and its stack is too short for a suppression to name it. */
#include <sanitizer/lsan_interface.h>

/* This runs before any library's constructor, and the program's own run after them. */
__attribute__ ((used, section (".preinit_array"))) static void (*stop_counting) (
    void) = __lsan_disable;

__attribute__ ((constructor)) static void
start_counting (void)
{
  __lsan_enable ();
}
