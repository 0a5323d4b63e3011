# SPDX-License-Identifier: MIT

# The test kernels run on the chip's cores, which are x86-64.
ifeq ($(shell $(CC) -dumpmachine | cut -d- -f1),x86_64)
# A C file with a header of its own is a helper, and any other is a test.
HELPERS := $(filter $(wildcard *.c),$(patsubst %.h,%.c,$(wildcard *.h)))
TEST_GEN_FILES := $(basename $(filter-out $(HELPERS),$(wildcard *.c)))
TEST_PROGS := run.sh
endif

# Linux's macros for bits and attributes. tools/include has no __section, and its __used
# does not keep a variable.
MACROS = -idirafter $(top_srcdir)/tools/include -include linux/compiler.h -include vdso/bits.h \
	'-D__section(name)=__attribute__((section(name)))' '-D__used=__attribute__((used))'

CFLAGS += -Wall -pthread -I. -I$(OUTPUT) -I../../.. $(KHDR_INCLUDES) $(MACROS)
# A guest whose files come over 9p loses them in a suspend.
LDFLAGS += -static
OBJECTS = $(patsubst %.c,$(OUTPUT)/%.o,$(filter-out kernels.c,$(HELPERS)))
LOCAL_HDRS = $(filter-out test_image.h,$(wildcard *.h))
EXTRA_CLEAN = $(OBJECTS) $(OUTPUT)/kernels.img $(OUTPUT)/test_image.h

include ../../../lib.mk

$(TEST_GEN_FILES): $(OBJECTS)
$(OBJECTS): $(OUTPUT)/%.o: %.c $(OUTPUT)/test_image.h $(LOCAL_HDRS)
	$(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/kernels.img: kernels.c $(LOCAL_HDRS)
	$(CC) -O2 -s -shared -fPIC -nostdlib -fno-stack-protector -U_FORTIFY_SOURCE \
		-fstack-clash-protection $(KHDR_INCLUDES) $(MACROS) $< -o $@

$(OUTPUT)/test_image.h: $(OUTPUT)/kernels.img
	./embed-image.sh $< >$@
