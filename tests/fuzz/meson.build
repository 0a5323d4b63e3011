# SPDX-License-Identifier: MIT

guest_dep = declare_dependency(link_with: static_library('guest', 'guest.c', dependencies: rig_dep),
                               dependencies: rig_dep)

image_cores_dep = declare_dependency(
  link_with: static_library('image-cores', 'image_cores.c', dependencies: [loader_dep, uapi_dep]))

# Each is NAME.c with these dependencies. Files in seeds-NAME/, if this build makes that
# folder here, start its corpus.
fuzzers = {
  'registers': guest_dep,
  'rings': guest_dep,
  'packets': guest_dep,
  'mailbox': guest_dep,
  'loader': [loader_dep, test_image_dep],
  'image': [libaccel_pure_dep, image_cores_dep, test_image_dep],
  'chip': model_dep,
  'timing': timing_dep,
  'printf': printf_dep,
}

if get_option('libfuzzer')
  fuzz_main_dep = declare_dependency(link_args: '-fsanitize=fuzzer')
else
  fuzz_main_dep = declare_dependency(sources: 'seeded.c', dependencies: tap_dep)
endif

foreach name, dependencies : fuzzers
  executable('fuzz-' + name, name + '.c', dependencies: [dependencies, fuzz_main_dep],
             kwargs: staged_test)
endforeach
