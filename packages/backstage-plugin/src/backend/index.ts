import {
  coreServices,
  createBackendFeatureLoader,
  createBackendModule,
  createBackendPlugin,
  type BackendFeature,
} from '@backstage/backend-plugin-api';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { createServiceAction } from './actions/create.ts';
import { updateServiceAction } from './actions/update.ts';
import { Repository } from './repository/repository.ts';
import { createRouter } from './router.ts';

const { auth, httpAuth, httpRouter, rootConfig, urlReader, userInfo } = coreServices;
const common = { auth, userInfo, config: rootConfig, reader: urlReader };

/** Adds `berth:service:create` and `berth:service:update` to the scaffolder. */
export const scaffolderModuleBerth: BackendFeature = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'berth',
  register(env) {
    env.registerInit({
      deps: { ...common, scaffolder: scaffolderActionsExtensionPoint },
      async init({ scaffolder, config, reader, ...identities }) {
        const dependencies = { ...identities, repository: new Repository({ config, reader }) };
        scaffolder.addActions(createServiceAction(dependencies), updateServiceAction(dependencies));
      },
    });
  },
});

/** Serves `/api/berth` to the form fields and the card. */
export const berthPlugin: BackendFeature = createBackendPlugin({
  pluginId: 'berth',
  register(env) {
    env.registerInit({
      deps: { ...common, httpAuth, router: httpRouter },
      async init({ router, config, reader, ...services }) {
        router.use(createRouter({ ...services, repository: new Repository({ config, reader }) }));
      },
    });
  },
});

/** Both of the above. */
const berthBackend: BackendFeature = createBackendFeatureLoader({ loader: () => [scaffolderModuleBerth, berthPlugin] });
export default berthBackend;
