require('../launch.cjs')('release', 'main');
