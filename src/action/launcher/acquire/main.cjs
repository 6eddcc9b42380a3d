require('../launch.cjs')('acquire', 'main');
