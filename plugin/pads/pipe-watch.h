/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that writes two of a job's pipes, as tee does, stops at the one that is full
 * while the job waits for the other. Only the user can tell that from a slow program. */
#pragma once

#include "pads/element.h"

/* Takes @file, from gst_row_file_reader_new(). If it is a pipe, the reader that is
 * returned warns when it has had nothing for some seconds while another pipe of the job
 * is full. Under allow-partial it ends after an EOS, once the pipe is empty. */
GstRowReader *gst_row_element_watch_pipe (GstRowElement *self, GstRowReader *file);
