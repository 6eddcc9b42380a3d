require('../launch.cjs')('lock', 'pre');
