/* SPDX-License-Identifier: MIT */
int fetch(global const int *from, long index)
{
	return from[index]; /* in the header */
}
