// Meson 1.0 loses track of a library whose number of sources is a multiple of `unity_size`. This makes it one more.
