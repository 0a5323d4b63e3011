// SPDX-License-Identifier: MIT
#include "picture.h"

void picture_text(struct picture *picture, double x, int y, const char *attributes,
		  const char *format, ...)
{
	g_autofree char *escaped = NULL;
	va_list args;

	va_start(args, format);
	escaped = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append_printf(picture->body, "<text x='%.1f' y='%d' %s>%s</text>\n", x,
			       y + BAR - 3, attributes, escaped);
}

void picture_heading(struct picture *picture, const char *title, const char *remark)
{
	picture_text(
		picture, MARGIN, picture->y, "",
		"<tspan font-weight='bold' font-size='14'>%s</tspan><tspan dx='12' fill='#444'>%s</tspan>",
		title, remark);
	picture->y += LINE + 4;
}

void picture_note(struct picture *picture, const char *note)
{
	picture_text(picture, MARGIN, picture->y, "fill='#444'", "%s", note);
	picture->y += LINE;
}
