require('../launch.cjs')('lock', 'main');
