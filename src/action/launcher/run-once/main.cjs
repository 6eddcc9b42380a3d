require('../launch.cjs')('run-once', 'main');
