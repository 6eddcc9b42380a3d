require('../launch.cjs')('run-once', 'post');
