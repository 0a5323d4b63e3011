// SPDX-License-Identifier: MIT

kernel void produce(global uint *squares)
{
	uint i = get_global_id(0);

	squares[i] = i * i;
}

/* The difference of two squares in a row is an odd number. */
kernel void consume(global const uint *squares, global uint *odd)
{
	uint i = get_global_id(0);

	odd[i] = squares[i + 1] - squares[i];
}
