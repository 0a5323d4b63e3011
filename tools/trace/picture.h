/* SPDX-License-Identifier: MIT */
/* An SVG picture that grows downwards. */
#ifndef FERRY_TRACE_PICTURE_H
#define FERRY_TRACE_PICTURE_H

#include "timeline.h"

/* In pixels. */
#define MARGIN 16
#define LEFT 160
#define PLOT 800
#define WIDTH (LEFT + PLOT + 2 * MARGIN)
#define LINE 18
#define BAR 14

/* What comes next is drawn at @y. */
struct picture {
	const struct timeline *timeline;
	GString *body;
	int y;
};

/* The arguments of @format are escaped, so that they stay text. */
void picture_text(struct picture *picture, double x, int y, const char *attributes,
		  const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Each of these takes a line. */
void picture_heading(struct picture *picture, const char *title, const char *remark);
void picture_note(struct picture *picture, const char *note);

/* svg_sweep.c */
void draw_sweep(struct picture *picture);

#endif /* FERRY_TRACE_PICTURE_H */
