/* Stands between the library and the driver: counts its objects, and makes one call fail. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>

/* Of the calls from here on, the one with that number fails, counting from 1. Only the first few
 * calls from each place in the code count.
 */
void faults_arm(long number);

/* The function that failed, or NULL. */
const char *faults_disarm(void);

/* References that have been given out and not released. */
long faults_live_objects(void);

/* Makes the device pass for a GPU that copies ordinary memory slowly. */
void faults_pose_as_gpu(bool poses);

/* The bytes copied to or from mapped memory. */
long faults_pinned_bytes(void);

#endif
