/* A set of a buffer's bytes as SVG: in rows if its strides suggest some, and else as one bar. */
#include "reports/json.h"
#include "reports/reports.h"

enum { COLUMNS = 256, ROWS = 128, MAX_STEPS = 2 * COLUMNS, MAX_RUNS = 1 << 21, LEAST_PITCH = 32 };

struct canvas {
	long size, pitch, rows, columns, runs;
	bool cells[ROWS][COLUMNS];
};

long buffer_extent(const cJSON *buffer)
{
	const cJSON *set, *box, *repeat;
	long end = number(buffer, "size");

	for (set = end ? NULL : buffer->child; set; set = set->next) {
		EACH (box, set, "boxes") {
			long last = number(box, "offset") + number(box, "size");

			EACH (repeat, box, "repeat")
				last += (integer(repeat->child) - 1) * integer(repeat->child->next);
			end = MAX(end, last);
		}
	}
	return end;
}

long buffer_pitch(const cJSON *buffer)
{
	const cJSON *set, *box, *repeat;
	long pitch = 0, most = 0;

	cJSON_ArrayForEach (set, buffer) {
		EACH (box, set, "boxes") {
			EACH (repeat, box, "repeat") {
				if (integer(repeat->child->next) < LEAST_PITCH)
					continue;
				pitch = integer(repeat->child) > most ? integer(repeat->child->next)
								      : pitch;
				most = MAX(most, integer(repeat->child));
				break;
			}
		}
	}
	return pitch;
}

static long scaled_down(long value, long from, long to)
{
	return (long)((wide)value * to / from);
}

static void paint_row(struct canvas *c, long row, long first, long last)
{
	first = scaled_down(first, c->pitch, c->columns);
	memset(&c->cells[row][first], true, scaled_down(last, c->pitch, c->columns) - first + 1);
}

static void paint_run(struct canvas *c, long first, long last)
{
	long rows = (c->size - 1) / c->pitch + 1,
	     top = scaled_down(first / c->pitch, rows, c->rows), bottom;

	last = MIN(last, c->size - 1);
	bottom = scaled_down(last / c->pitch, rows, c->rows);
	if (first > last)
		return;
	paint_row(c, top, first % c->pitch,
		  first / c->pitch == last / c->pitch ? last % c->pitch : c->pitch - 1);
	if (first / c->pitch < last / c->pitch)
		paint_row(c, bottom, 0, last % c->pitch);
	for (long row = scaled_down(first / c->pitch + 1, rows, c->rows);
	     last / c->pitch - first / c->pitch > 1 &&
	     row <= scaled_down(last / c->pitch - 1, rows, c->rows);
	     row++)
		paint_row(c, row, 0, c->pitch - 1);
}

/* From the outermost repeat inward. One with more steps than can be seen is sampled. */
static void paint_box(struct canvas *c, const cJSON *repeats, int level, long offset, long size)
{
	const cJSON *repeat = cJSON_GetArrayItem(repeats, level);
	long count = repeat ? integer(repeat->child) : 0,
	     steps = MIN(count, level ? MAX_STEPS / 4 : MAX_STEPS);

	if (!repeat && c->runs++ < MAX_RUNS)
		paint_run(c, offset, offset + size - 1);
	for (long i = 0; i < steps && c->runs < MAX_RUNS; i++)
		paint_box(c, repeats, level - 1,
			  offset + scaled_down(i, MAX(steps - 1, 1), count - 1) *
					   integer(repeat->child->next),
			  size);
}

void print_picture(FILE *out, const cJSON *set, long size, long pitch)
{
	static struct canvas c;
	const cJSON *box;

	c = (struct canvas){.size = MAX(size, 1), .pitch = pitch ? pitch : MAX(size, 1)};
	c.rows = MIN((c.size - 1) / c.pitch + 1, ROWS);
	c.columns = MIN(c.pitch, COLUMNS);
	EACH (box, set, "boxes")
		paint_box(&c, field(box, "repeat"), cJSON_GetArraySize(field(box, "repeat")) - 1,
			  number(box, "offset"), number(box, "size"));
	fprintf(out,
		"<svg class=\"%s\" role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %ld %ld\" "
		"preserveAspectRatio=\"none\"><path d=\"",
		pitch ? "rows" : "bar", set->string, c.columns, c.rows);
	for (long y = 0, height; y < c.rows; y += height) {
		for (height = 1;
		     y + height < c.rows && !memcmp(c.cells[y], c.cells[y + height], COLUMNS);)
			height++;
		for (long x = 0, width; x < c.columns; x += width + 1) {
			for (width = 0; x + width < c.columns && c.cells[y][x + width];)
				width++;
			if (width)
				fprintf(out, "M%ld %ldh%ldv%ldh-%ldz", x, y, width, height, width);
		}
	}
	fputs("\"/></svg>", out);
}
