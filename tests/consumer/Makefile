app: app.c fill.clreach.c
	$(CC) -I. $^ -o $@ $(shell pkg-config --cflags --libs clreach)

fill.clreach.c: kernels/fill.cl
	clreach analyze $< -DSHIFT=1 -Ikernels --emit c -o $@ --header fill.clreach.h --depfile fill.d

-include fill.d
