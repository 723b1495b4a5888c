/* Stands between the library and the driver: counts its objects, and makes one call fail. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>

/* Of the calls from here on, the one with that number fails, counting from 1. If "samples",
 * only the first few calls count that the main thread, or any other, makes from each place.
 */
void faults_arm(long number, bool samples);

/* The function that failed, or NULL. */
const char *faults_disarm(void);

/* References that have been given out and not released. */
long faults_live_objects(void);

/* Makes the device pass for a GPU that copies ordinary memory slowly, and reads it early. */
void faults_pose_as_gpu(bool poses);

/* Makes all builds in that OpenCL context fail; NULL for none. */
void faults_spoil_builds(const void *context);

/* While this is on, a user event that is failed completes, for PoCL 3.1 may crash if a command
 * waits for it. Returns how many have been since the last call.
 */
long faults_absorb_failures(bool absorbs);

/* The bytes copied to or from mapped memory. */
long faults_pinned_bytes(void);

#endif
