/* Chooses a kernel's launches. Most differ little from the one before, as a program's do, so that
 * plans are reused and inputs become parameters.
 */
#include "tests/random/random.h"

/* Extended to 64 bits as its type says. */
static uint64_t choose_scalar(uint64_t *dice, enum type type, int extremeness)
{
	static const int64_t extremes[] = {
		0,   0,	    -1,	   -1,	    -7,	       127,	  128,	     255,	256,
		300, 32767, 65535, 1 << 23, 1 << 30,   INT32_MIN, INT32_MAX, 1LL << 31, UINT32_MAX,
		31,  32,    64,	   1 << 16, 1LL << 32, INT64_MIN, INT64_MAX, 1LL << 62};
	int spare = 64 - type_info[type].bits;
	uint64_t value = 1 + roll(dice, chance(dice, 70) ? 9 : 24);

	if (chance(dice, 4 + extremeness / 3)) {
		value = PICK(dice, extremes);
		value += chance(dice, 30) ? roll(dice, 7) - 3 : 0;
	}
	value <<= spare;
	return type_info[type].is_signed ? (uint64_t)((int64_t)value >> spare) : value >> spare;
}

static void choose_sub_range(struct setup *l, uint64_t *dice)
{
	for (unsigned d = 0; d < l->dims; d++) {
		uint64_t local = l->local_size[d], groups = (l->global_size[d] - 1) / local + 1;
		uint64_t count = 1 + roll(dice, MIN(groups, 3));
		uint64_t first = chance(dice, 40) ? groups - count : roll(dice, groups - count + 1);

		l->first[d] = first * local;
		l->end[d] = MIN((first + count) * local, l->global_size[d]);
	}
	l->hide_local = false;
}

/* A range too large to run is checked on a few of its work-groups. */
static void choose_range(struct setup *l, uint64_t *dice, const struct sample *s)
{
	static const uint64_t far[] = {128, 256, 65536, 1ULL << 31, 1ULL << 32};
	static const int max_local[] = {8, 4, 3}, max_groups[] = {6, 3, 2};
	bool huge = chance(dice, 2 + s->extremeness / 12), ragged = chance(dice, 8);
	bool offset = chance(dice, 25);

	l->dims = chance(dice, 95) ? (uint64_t)s->dims : 1 + roll(dice, 3);
	for (unsigned d = 0; d < 3; d++) {
		bool used = d < l->dims;
		uint64_t local = used ? 1 + roll(dice, max_local[l->dims - 1]) : 1;
		uint64_t groups = used ? 1 + roll(dice, max_groups[l->dims - 1]) : 1;

		groups += huge && !d ? PICK(dice, far) / local : 0;
		l->local_size[d] = local;
		l->global_size[d] = groups * local - (ragged ? roll(dice, local) : 0);
		l->offset[d] = used && offset ? roll(dice, 6) : 0;
		if (l->offset[d] && chance(dice, 3 + s->extremeness / 3))
			l->offset[d] = PICK(dice, far) - l->offset[d];
		l->first[d] = 0;
		l->end[d] = l->global_size[d];
	}
	l->hide_local = !ragged && chance(dice, 25);
	if (huge || chance(dice, 15))
		choose_sub_range(l, dice);
}

static void choose_sizes(struct setup *l, uint64_t *dice, int extremeness)
{
	for (int i = 0; i < BUFFERS; i++)
		l->sizes[i] =
			chance(dice, 10 + extremeness / 3) ? 1 + roll(dice, 600) : MAX_BUFFER_BYTES;
}

static void vary(struct setup *l, uint64_t *dice, const struct sample *s, bool everything)
{
	uint64_t what = roll(dice, 10), scalar = roll(dice, chance(dice, 70) ? 2 : SCALARS);

	everything |= what == 0;
	for (unsigned i = 0; i < SCALARS; i++)
		if (everything || (what >= 5 && i == scalar))
			l->scalars[i] = choose_scalar(dice, s->scalar_types[i], s->extremeness);
	if (everything || what == 1 || what == 2)
		choose_range(l, dice, s);
	if (!everything && what == 3)
		choose_sub_range(l, dice);
	if (everything || what == 4)
		choose_sizes(l, dice, s->extremeness);
	l->salt = roll(dice, UINT64_MAX);
}

void sample_choose_launches(struct sample *s, uint64_t *dice)
{
	for (int i = 0; i < LAUNCHES; i++) {
		if (i)
			s->launches[i] = s->launches[i - 1];
		vary(&s->launches[i], dice, s, !i);
	}
}
