/* The file in which each process under `clreach run` says what it sees, as it happens: a JSON
 * object on each line. reports/run.c makes a report of it.
 */
#ifndef RUNTIME_CHECK_LAYER_JOURNAL_H
#define RUNTIME_CHECK_LAYER_JOURNAL_H

#include <cjson/cJSON.h>

#define LAYER_FILE "libclreach-layer.so"

/* A folder that lasts as long as the run, and the journal's name in it. */
#define RUN_FOLDER_VARIABLE "CLREACH_RUN"
#define JOURNAL_FILE "journal"
#define TRACE_VARIABLE "CLREACH_RUN_TRACE"

/* Returns the folder; NULL if this is no run. */
const char *journal_open(void);

/* "key" says what it is about. */
cJSON *journal_entry(const char *event, const char *key);

/* Takes the entry. */
void journal_write(cJSON *entry);

#endif
