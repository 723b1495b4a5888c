/* Cursors in private structs and arrays. */

typedef struct {
	global int *p;
	int at, step;
} writer;
static void put(writer *w, int v)
{
	w->p[w->at] = v;
	w->at += w->step;
}
//> cursor_in_struct --global 4 --local 2 --size out=65536 --arg n=9
//= out write 0+16x9/20
kernel void cursor_in_struct(global int *out, int n)
{
	writer w = {out, get_global_id(0), get_global_size(0) + 1};
	for (int j = 0; j < n; j++)
		put(&w, j);
}

//> coordinates_in_array --global 48 --local 4 --size out=65536 --arg a=3 --arg b=4 --arg c=5
//= out write 0+12x4/16x4/80
//> coordinates_in_array --global 67108864 --local 256 --arg a=500 --arg b=400 --arg c=300
//= exact
kernel void coordinates_in_array(global int *out, int a, int b, int c)
{
	int dims[3] = {a, b, c}, pitch[3] = {1, a + 1, (a + 1) * (b + 1)}, rest = get_global_id(0),
	    at = 0;
	for (int d = 0; d < 3; d++) {
		at += rest % dims[d] * pitch[d];
		rest /= dims[d];
	}
	out[at] = 1;
}

//> array_by_argument --global 4,4 --local 2,2 --size out=65536 --arg axis=1 --arg w=9
//= out write 72+16x4/36
//> array_by_argument --global 8192,8192 --local 16,16 --arg axis=1 --arg w=9000
//= exact
kernel void array_by_argument(global int *out, int axis, int w)
{
	int p[2] = {get_global_id(0), get_global_id(1)};
	p[axis] += 2;
	out[p[1] * w + p[0]] = 1;
}

//> array_by_id --global 16 --local 4 --size out=65536 --arg w=100
//= out write 0+16x2/400 1200+16x2/1600
//> array_by_id --global 67108864 --local 256 --arg w=67108864
//= exact
kernel void array_by_id(global int *out, int w)
{
	int start[4] = {0, w, 3 * w, 7 * w};
	out[start[get_global_id(0) & 3] + get_global_id(0) / 4] = 1;
}

//> cursors_in_array --global 4 --local 2 --size out=65536 --arg n=9
//= out write 0+36x12/40
//> cursors_in_array --global 64 --local 4 --arg n=1000000
//= exact
kernel void cursors_in_array(global int *out, int n)
{
	int at[3];
	for (int k = 0; k < 3; k++)
		at[k] = (get_global_id(0) * 3 + k) * (n + 1);
	for (int j = 0; j < n; j++)
		for (int k = 0; k < 3; k++)
			out[at[k]++] = 1;
}

static void share(int n, int *lo, int *hi)
{
	int q = n / get_global_size(0), r = n % get_global_size(0);
	int i = get_global_id(0);
	*lo = i * q + min(i, r);
	*hi = *lo + q + (i < r);
}
//> out_parameters --global 8 --local 4 --size out=65536 --arg n=61
//= out write 0+244
kernel void out_parameters(global int *out, int n)
{
	int lo, hi;
	share(n, &lo, &hi);
	for (int j = lo; j < hi; j++)
		out[j] = 1;
}

typedef struct {
	int x, y;
} point;
static point locate(int i, int w)
{
	point p = {i % w, i / w};
	return p;
}
//> struct_returned --global 32 --local 4 --size out=65536 --arg w=5
//= out write 0+20x6/40 240+8
//> struct_returned --global 67108864 --local 256 --arg w=1000
//= exact
kernel void struct_returned(global int *out, int w)
{
	point p = locate(get_global_id(0), w), q = p;
	out[q.y * 2 * w + q.x] = 1;
}

//> union_halves --global 8 --local 4 --size out=65536
//= out write 20+32
//> union_halves --global 67108864 --local 256
//= exact
kernel void union_halves(global int *out)
{
	union {
		ulong whole;
		uint part[2];
	} u;
	u.whole = get_global_id(0) + (5ul << 32);
	out[u.part[0] + u.part[1]] = 1;
}

//> zeroed_array --global 8 --local 4 --size out=65536 --arg k=2
//= out write 400+32
//> zeroed_array --global 67108864 --local 256 --arg k=2
//= exact
kernel void zeroed_array(global int *out, int k)
{
	int shift[8] = {0};
	shift[k] = 100;
	out[get_global_id(0) + shift[2] + shift[3]] = 1;
}

//> private_table --global 8,4 --local 4,4 --size in=65536 --size out=65536 --arg w=20 --arg n=3
//= in read 0+32 80+32x2/36x3/80 356+32 404+32x4/80
//= out write 0+32x4/80
//> private_table --global 8192,8192 --local 16,16 --arg w=9000 --arg n=3
//= exact
kernel void private_table(global const int *in, global int *out, int w, int n)
{
	const int d[4][2] = {{0, 0}, {9, 1}, {1, 5}, {3, 3}};
	int x = get_global_id(0), y = get_global_id(1), s = 0;
	for (int k = 0; k < n; k++)
		s += in[(y + d[k][1]) * w + x + d[k][0]];
	out[y * w + x] = s;
}

//> last_of_member_array --global 4 --local 2 --size out=65536 --arg n=4
//= out write 160+16
//> last_of_member_array --global 4 --local 2 --size out=65536 --arg n=2
//= out write 80+16
//> last_of_member_array --global 67108864 --local 256 --arg n=4
//= exact
kernel void last_of_member_array(global int *out, int n)
{
	struct {
		int tag, a[4];
	} s = {0, {10, 20, 30, 40}};
	int *end = &s.a[n];
	out[end[-1] + get_global_id(0)] = 1;
}

//> store_before_row_end --global 4 --local 2 --size out=65536 --arg n=3
//= out write 400+16
//> store_before_row_end --global 67108864 --local 256 --arg n=3
//= exact
kernel void store_before_row_end(global int *out, int n)
{
	int m[2][3] = {{0, 0, 0}, {0, 0, 0}};
	int *end = &m[1][n];
	end[-1] = 100;
	out[m[1][2] + get_global_id(0)] = 1;
}

//> flattened_private_matrix --global 4 --local 2 --size out=65536 --arg k=4
//= out write 160+16
//> flattened_private_matrix --global 67108864 --local 256 --arg k=4
//= exact
kernel void flattened_private_matrix(global int *out, int k)
{
	int m[2][3] = {{0, 10, 20}, {30, 40, 50}};
	out[((int *)m)[k] + get_global_id(0)] = 1;
}

//> vector_as_array --global 4 --local 2 --size out=65536 --arg k=2
//= out write 80+16
//> vector_as_array --global 67108864 --local 256 --arg k=2
//= exact
kernel void vector_as_array(global int *out, int k)
{
	int4 v = (int4)(0, 10, 20, 30) + (int)get_global_id(0);
	out[((int *)&v)[k]] = 1;
}

//> bytes_of_private_word --global 4 --local 2 --size out=65536 --arg k=1
//= out write 2068+16
//> bytes_of_private_word --global 67108864 --local 256 --arg k=1
//= exact
kernel void bytes_of_private_word(global int *out, int k)
{
	uint w[2] = {5, 6};
	((uchar *)w)[k] = 2;
	out[w[0] + get_global_id(0)] = 1;
}

//> odometer --global 4 --local 2 --size out=65536 --arg a=3 --arg b=4 --arg n=10
//= out write 0+8x4/64 8+4x2/8x4/64 20+8x2/12x4/64 40+4x2/8x4/64
kernel void odometer(global int *out, int a, int b, int n)
{
	int at[2] = {0, 0};
	for (int k = 0; k < n; k++) {
		out[(get_global_id(0) * b + at[1]) * (a + 1) + at[0]] = 1;
		if (++at[0] == a) {
			at[0] = 0;
			at[1]++;
		}
	}
}

//> offsets_filled_by_loop --global 8,4 --local 4,4 --size in=65536 --size out=65536 --arg w=20
//= in read 0+40x6/80
//= out write 84+32x4/80
//> offsets_filled_by_loop --global 8192,8192 --local 16,16 --arg w=9000
//= exact
kernel void offsets_filled_by_loop(global const int *in, global int *out, int w)
{
	int off[9], k = 0, s = 0, c = (get_global_id(1) + 1) * w + get_global_id(0) + 1;
	for (int v = -1; v <= 1; v++)
		for (int u = -1; u <= 1; u++)
			off[k++] = v * w + u;
	for (k = 0; k < 9; k++)
		s += in[c + off[k]];
	out[c] = s;
}

//> row_pointers --global 8,4 --local 4,4 --size in=65536 --size out=65536 --arg w=20
//= in read 0+32 80+36x4/80 400+32
//= out write 0+32x4/80
//> row_pointers --global 8192,8192 --local 16,16 --arg w=9000
//= exact
kernel void row_pointers(global const int *in, global int *out, int w)
{
	global const int *row[3];
	for (int k = 0; k < 3; k++)
		row[k] = in + (get_global_id(1) + k) * w;
	out[get_global_id(1) * w + get_global_id(0)] =
		row[0][get_global_id(0)] + row[1][get_global_id(0) + 1] + row[2][get_global_id(0)];
}

//> filled_as_far_as_read --global 4 --local 2 --size in=4096 --size out=4096 --arg m=5
//= in read 0+80
//= out write 0+80
kernel void filled_as_far_as_read(global const float *in, global float *out, int m)
{
	float r[8];
	for (int k = 0; k < m; k++)
		r[k] = k ? in[get_global_id(0) * m + k] / r[k - 1] : in[get_global_id(0) * m];
	for (int k = 0; k < m; k++)
		out[get_global_id(0) * m + k] = r[m - 1 - k];
}

//> filled_one_short --global 1 --size out=4096 --arg m=5
//= out write ~ 0+20
//= out must_write ~
kernel void filled_one_short(global float *out, int m)
{
	float r[8];
	for (int k = 1; k < m; k++)
		r[k] = k;
	for (int k = 0; k < m; k++)
		out[k] = r[k];
}

//> filled_too_late --global 1 --size out=4096 --arg m=5
//= out write ~ 0+20
//= out must_write ~
kernel void filled_too_late(global float *out, int m)
{
	float r[8];
	for (int k = 0; k < m; k++) {
		out[k] = r[k];
		r[k] = k;
	}
}

//> filled_in_another_life --global 1 --size out=4096 --arg m=5
//= out write ~ 4+16
//= out must_write ~
kernel void filled_in_another_life(global float *out, int m)
{
	for (int k = 0; k < m; k++) {
		float r[8];
		if (k)
			out[k] = r[k - 1];
		r[k] = k;
	}
}

//> filled_under_other_data --global 1 --size in=4096 --size out=4096 --arg m=5
//= in read 0+20
//= out write ~ 0+20
//= out must_write ~
kernel void filled_under_other_data(global const int *in, global float *out, int m)
{
	float r[8];
	for (int k = 0; k < m; k++)
		if (in[k])
			r[k] = k;
	for (int k = 0; k < m; k++)
		out[k] = r[k];
}
