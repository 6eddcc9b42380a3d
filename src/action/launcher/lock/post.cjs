require('../launch.cjs')('lock', 'post');
