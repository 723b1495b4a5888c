/* y = A x, with A in ELLPACK form: "per_row" entries a row, unused ones in column -1. */
kernel void multiply(global const int *columns, global const float *values, global const float *x,
		     global float *y, int rows, int per_row)
{
	int row = get_global_id(0);
	float sum = 0;

	for (int k = 0; k < per_row; k++) {
		int column = columns[k * rows + row];

		if (column >= 0)
			sum += values[k * rows + row] * x[column];
	}
	y[row] = sum;
}
