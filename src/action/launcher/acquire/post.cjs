require('../launch.cjs')('acquire', 'post');
