/* The buffer in which a traced kernel records its accesses. This is both C and OpenCL C.
 *
 * It starts with an object for stray pointers, one for each argument, and one for each array in
 * local memory. Then come room for accesses that are not performed, and the maps: a byte
 * for each four of a buffer, with a bit for each in its low half.
 * A kernel's pointer into object i holds (i << REACH_TAG_SHIFT) + offset, so that even one far
 * outside a buffer says which buffer it came from.
 */
#ifndef PASSES_SUMMARY_TRACE_LOG_H
#define PASSES_SUMMARY_TRACE_LOG_H

enum { REACH_TAG_SHIFT = 52, REACH_PAGE_BYTES = 4096 };

struct reach_outside {
	unsigned site; /* 1 + that of the first access outside, or 0 */
	unsigned unused;
	long offset;
	unsigned long item[3];
};

/* The pairs are for reads and for writes. */
struct reach_object {
	unsigned long tag; /* its own place, or that of the first argument with the same buffer */
	unsigned long address, size;
	unsigned long map[2]; /* the offset of a map; in object 0, the room */
	unsigned first[2], last[2]; /* of the pages of a map that have bits set */
	struct reach_outside outside[2];
};

#endif
